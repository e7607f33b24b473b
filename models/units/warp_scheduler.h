#pragma once

#include <vector>

#include "models/kernel/credits.h"
#include "models/kernel/link.h"
#include "models/logic/queue_arbiter.h"
#include "models/units/bank_array.h"
#include "models/units/warp_table.h"

namespace smemsim {

/// Admits blocks and issues their warps' instructions. Warp slot s belongs to scheduler s % count, and each
/// scheduler has a queue of its own from which one access at a time goes to the crossbar.
class WarpScheduler final : public Stage {
 public:
  LinkPort<Request> requests{"requests"};
  CreditPort entry_credits{"entry_credits"};
  CreditPort data_credits{"data_credits"};
  LinkPort<Request> verdicts{"verdicts"};
  LinkPort<Request> results{"results"};
  sc_core::sc_port<BankControl> banks{"banks"};

  WarpScheduler(const sc_core::sc_module_name& name, const Parameters& parameters, Timebase& timebase,
                ResultSink& sink, Probe* probe);

  void launch(BlockSource& source, Cycle now);
  void step(Cycle now) override;
  bool idle() const { return warps_.idle(); }

 private:
  struct Scheduler {
    WarpPicker picker;
    WarpMask members = 0;
    Cycle free_at = 0;
  };

  void take_verdicts(Cycle now);
  void take_results(Cycle now);
  void admit_blocks(Cycle now);
  WarpMask ready_warps(std::size_t scheduler) const;
  void issue(Scheduler& scheduler, Warp& warp, Cycle now);
  void issue_next(Warp& warp, Cycle now);
  void enqueue(Warp& warp, Request& request, Cycle now);
  void send_request(Cycle now);
  void report_queues(Cycle now);

  const Parameters& parameters_;
  ResultSink& sink_;
  std::vector<Scheduler> schedulers_;
  std::vector<IssueQueue> queues_;
  WarpTable warps_;
  QueueArbiter arbiter_;
  Cycle send_at_ = 0;
};

}  // namespace smemsim
