#pragma once

#include <exception>
#include <systemc>

#include "models/logic/cycle.h"

namespace smemsim {

/// What the stages of one SM share in place of a clock wire: a toggling signal would cost more than their
/// work.
class Timebase {
 public:
  explicit Timebase(const sc_core::sc_time& period) : period_(period) {}

  /// The first cycle that does not start before simulated time.
  Cycle now() const { return (sc_core::sc_time_stamp().value() + period_.value() - 1) / period_.value(); }
  sc_core::sc_time until(Cycle cycle) const {
    return sc_core::sc_time::from_value(cycle * period_.value()) - sc_core::sc_time_stamp();
  }

  /// Stages run as processes of their own in the cycles before this one.
  Cycle lock_step_end() const { return lock_step_end_; }
  void set_lock_step_end(Cycle cycle) { lock_step_end_ = cycle; }

  /// Notified, at its true time, when the SM has run out of work or has failed.
  const sc_core::sc_event& ended() const { return ended_; }
  void end_at(Cycle cycle) { ended_.notify(until(cycle)); }

  /// Runs part of a process. SystemC would turn an exception into a report and lose its type, so it is kept
  /// here.
  template <class Work>
  void guard(const Work& work) {
    if (failure_) return;
    try {
      work();
    } catch (...) {
      failure_ = std::current_exception();
      end_at(now());
    }
  }
  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  sc_core::sc_time period_;
  Cycle lock_step_end_ = 0;
  sc_core::sc_event ended_;
  std::exception_ptr failure_;
};

}  // namespace smemsim
