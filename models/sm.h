#pragma once

#include "models/engines/engines.h"
#include "models/memory_pipeline.h"
#include "models/monitor.h"
#include "models/scheduler/warp_scheduler.h"

namespace smemsim {

/// The shared-memory path of one SM: the warp schedulers and the engines in front of a MemoryPipeline.
///
/// Within `lock_step`, each stage is a SystemC process that runs at its true simulated time. Outside it, one
/// process calls the same steps ahead of simulated time, which is faster and gives the same results.
class Sm final : public sc_core::sc_module {
 public:
  struct Options {
    sc_core::sc_time period{1, sc_core::SC_NS};
    CycleWindow lock_step = CycleWindow::always();
    Monitor* monitor = nullptr;
    /// Calls the monitor only within `lock_step`. When that begins, the monitor is told the state of each
    /// warp and queue.
    bool monitor_only_in_lock_step = false;
    /// For an estimate, in which every warp has steps. It must outlive the SM.
    ExecutionUnits* units = nullptr;
    /// The ids of this SM's accesses follow those of so many others.
    std::uint64_t earlier_accesses = 0;
  };

  /// `sink` and the monitor must outlive the SM.
  Sm(const sc_core::sc_module_name& name, Parameters parameters, ResultSink& sink, const Options& options);

  /// Starts on the blocks of `source`, which must last until `ended`. The SM must be idle.
  /// Call it before the simulation starts, or from any process.
  void launch(BlockSource& source);
  bool idle() const { return warp_scheduler_.idle(); }
  /// Notified when the launch has completed or failed.
  const sc_core::sc_event& ended() const { return timebase_.ended(); }
  /// Throws what stopped the SM, if anything did: a ProgramFault, or whatever the source, the sink or a
  /// monitor threw.
  void rethrow_failure() const { timebase_.rethrow_failure(); }

  /// Lets a caller set a monitor on the memory pipeline alone, if the options name none.
  MemoryPipeline& memory() { return memory_; }
  Engines& engines() { return engines_; }

 private:
  using SC_CURRENT_USER_MODULE = Sm;
  void drive();
  /// Steps the cycles before `end`, and returns the next one that needs a step.
  Cycle run_ahead(Cycle now, Cycle end);

  const Parameters parameters_;
  const Options options_;
  Timebase timebase_;
  sc_core::sc_event resume_;

  WarpScheduler warp_scheduler_;
  MemoryPipeline memory_;
  Engines engines_;
};

}  // namespace smemsim
