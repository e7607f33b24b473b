#pragma once

#include <vector>

#include "models/banks/bank_array.h"
#include "models/crossbar/requester_ports.h"
#include "models/scheduler/queue_arbiter.h"
#include "models/scheduler/warp_table.h"

namespace smemsim {

/// Admits blocks and issues their warps' instructions. Warp slot s belongs to scheduler s % count, and each
/// scheduler has a queue of its own from which one access at a time goes to the crossbar.
class WarpScheduler final : public MonitoredStage<SchedulerMonitor>, public WarpPorts {
 public:
  /// Zeroes the memory of each block that is admitted.
  Port<BankBypass> banks{"banks"};

  WarpScheduler(const sc_core::sc_module_name& name, const Parameters& parameters, Timebase& timebase,
                ResultSink& sink, SchedulerMonitor* monitor);

  void launch(BlockSource& source) { warps_.launch(source); }
  void connect(CommandTaker& engines) { warps_.connect(engines); }
  void connect(ExecutionUnits& units) { warps_.connect(units); }
  /// The next access gets the id after `id`.
  void number_after(AccessId id) { latest_id_ = id; }
  HeldWarps& held_warps() { return warps_; }
  bool step(Cycle now) override;
  Cycle next_timer(Cycle now) const override;
  /// Call before the first step in lock step.
  void enter_lock_step(Cycle now) { warps_.wake_at(now); }
  bool idle() const { return warps_.idle(); }

 private:
  void take_verdict(const Request& request, Cycle now);
  void take_result(Request& request, Cycle now);
  void wake(Cycle now);
  void admit_blocks(Cycle now);
  bool run_schedulers(WarpMask ready, Cycle now);
  void issue(Scheduler& scheduler, WarpMask ready, Cycle now);
  /// Returns `ready`, with the warps of the rounds that they interrupt.
  WarpMask interrupt_gap_rounds(WarpMask ready, Cycle now);
  bool may_skip(const GapRounds& rounds, Cycle now) const;
  bool skip_gap_rounds(Scheduler& scheduler, WarpMask ready, const Warp& picked, Cycle now);
  void issue_step(Warp& warp, Cycle now);
  void issue_next(Warp& warp, Cycle now);
  void enqueue(Warp& warp, Request& request, Cycle now);
  bool send_request(Cycle now);
  void report_issue(const Warp& warp, const Request& request, Cycle now);
  void report_cycle(Cycle now);

  const Parameters& parameters_;
  ResultSink& sink_;
  std::vector<Scheduler> schedulers_;
  WarpMask shut_out_ = 0;       ///< the warps of the schedulers whose queues are full
  WarpMask in_gap_rounds_ = 0;  ///< the warps of the schedulers that may be in gap rounds
  AccessId latest_id_ = kNoAccess;
  WarpTable warps_;
  QueueArbiter arbiter_;
  Cycle send_at_ = 0;
  CopyPath copy_path_;
};

}  // namespace smemsim
