#pragma once

#include <optional>
#include <vector>

#include "models/kernel/link.h"
#include "models/logic/barrier_table.h"
#include "models/logic/issue_queue.h"
#include "models/logic/request_pool.h"
#include "models/logic/residency.h"
#include "models/logic/warp.h"
#include "models/units/bank_array.h"

namespace smemsim {

/// Admits blocks and issues their warps' instructions. Warp slot s belongs to scheduler s % count.
class WarpScheduler final : public Stage {
 public:
  LinkPort<Request> requests{"requests"};
  LinkPort<Request> verdicts{"verdicts"};
  LinkPort<Request> results{"results"};
  sc_core::sc_port<BankControl> banks{"banks"};

  WarpScheduler(const sc_core::sc_module_name& name, const Parameters& parameters, Timebase& timebase,
                ResultSink& sink, Probe* probe);

  void launch(BlockSource& source, Cycle now);
  void step(Cycle now) override;
  bool idle() const { return source_ == nullptr && residency_.empty(); }

 private:
  struct Scheduler {
    WarpPicker picker;
    IssueQueue queue;
    WarpMask want_other = 0;
    WarpMask want_queue = 0;
    Warp* issuing = nullptr;
    Cycle free_at = 0;
  };
  struct ResidentBlock {
    std::unique_ptr<Block> program;
    BlockInfo info{};
    Allocation allocation{};
    BarrierTable barriers;
  };

  void take_results(Cycle now);
  void take_verdicts(Cycle now);
  void wake_sleepers(Cycle now);
  void drain_queues(Cycle now);
  void admit_blocks(Cycle now);
  void run(Scheduler& scheduler, Cycle now);
  void issue(Scheduler& scheduler, Warp& warp, Cycle now);
  void fetch(Warp& warp);
  void review(Warp& warp, Cycle now);
  void arrive(Request& request, Cycle now);
  void release(WarpMask warps, Cycle now);
  void finish(Warp& warp, Cycle now);
  void report(Cycle now);

  const Parameters& parameters_;
  ResultSink& sink_;
  Residency residency_;
  RequestPool pool_;
  BlockSource* source_ = nullptr;
  std::unique_ptr<Block> waiting_block_;
  bool may_admit_ = false;
  std::vector<ResidentBlock> blocks_;
  std::vector<Warp> warps_;
  std::vector<WarpState> reported_;
  WarpAges launched_{};
  std::uint64_t launches_ = 0;
  std::vector<Scheduler> schedulers_;
  unsigned drain_turn_ = 0;
  WarpMask sleepers_ = 0;
  Cycle first_wake_ = kNever;
  WarpMask live_ = 0;
  WarpMask parked_ = 0;
};

}  // namespace smemsim
