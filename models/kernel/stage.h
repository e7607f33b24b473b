#pragma once

#include <systemc>

#include "models/kernel/probe.h"
#include "models/kernel/timebase.h"

namespace smemsim {

/// A module that steps only in the cycles in which it has work. In lock step its own process calls `step`;
/// otherwise the SM does, ahead of simulated time.
///
/// A stage keeps only its earliest alarm, so each step sets the next one anew. A needless step changes
/// nothing.
class Stage : public sc_core::sc_module {
 public:
  Cycle alarm() const { return alarm_; }
  void wake_at(Cycle cycle) {
    if (cycle >= alarm_) return;
    alarm_ = cycle;
    arm();
  }
  /// Hands the alarm to the stage's own process, if it falls in lock step.
  void arm() {
    if (alarm_ < timebase_.lock_step_end()) notify();
  }
  /// True, once, if the stage must step in this cycle.
  bool take_alarm(Cycle now) {
    if (alarm_ > now) return false;
    alarm_ = kNever;
    return true;
  }

  /// Null for none.
  void set_probe(Probe* probe) { probe_ = probe; }

  virtual void step(Cycle now) = 0;

 protected:
  /// `probe` may be null.
  Stage(const sc_core::sc_module_name& name, Timebase& timebase, Probe* probe);

  Timebase& timebase() const { return timebase_; }
  Probe* probe() const { return probe_; }

 private:
  SC_HAS_PROCESS(Stage);
  void notify();
  void run_in_lock_step();

  Cycle alarm_ = kNever;
  Timebase& timebase_;
  Probe* probe_;
  sc_core::sc_event due_;
};

}  // namespace smemsim
