#pragma once

#include <list>
#include <map>
#include <vector>

#include "models/engines/copy_channel.h"
#include "models/engines/engine_monitor.h"
#include "models/engines/mbarrier_unit.h"
#include "models/engines/tensor_cores.h"
#include "models/memory_pipeline.h"
#include "models/scheduler/command_ports.h"
#include "models/scheduler/scheduler_monitor.h"
#include "models/systemc/stage.h"

namespace smemsim {

/// What works beside the warps on their commands: the mbarriers, the engine for bulk copies, and the tensor
/// cores. This module passes each command to its unit, and lets the warp go on when the command allows.
class Engines final : public MonitoredStage<EngineMonitor>, public CommandTaker {
 public:
  /// Connects itself to `memory`, which must have been made for it.
  Engines(const sc_core::sc_module_name& name, const Parameters& parameters, Timebase& timebase,
          MemoryPipeline& memory, HeldWarps& warps, ResultSink& sink);

  /// Null for none.
  void set_surroundings(EngineSurroundings* surroundings);
  /// False until the first command. Until then, `step` and `next_timer` need not be called.
  bool in_use() const { return in_use_; }

  bool step(Cycle now) override;
  Cycle next_timer(Cycle now) const override;

  void take(const Request& command, unsigned block_entry, Cycle copies_arrive, Cycle now) override;
  void drain(const WarpId& warp, Cycle now) override;
  void end_block(unsigned block_entry) override;
  void check_progress(Cycle now) override;

 private:
  /// What the engines keep for a warp.
  struct Client {
    Job held{};  ///< the command at which it is held
    bool is_draining = false;
    unsigned loads = 0;  ///< in flight, with its changes of mbarriers that follow cp.async
    JobGroups stores{};
    JobGroups wgmmas{};
    unsigned queued_wgmmas = 0;
    std::list<Job> unmatched{};  ///< its wgmmas that some warp of its warpgroup has not issued yet
  };

  Client& hold(const WarpId& warp, Cycle now);
  bool serve_held_warps(Cycle now);
  void let_go(unsigned slot, Cycle cycle);
  /// Does the command if it can, and returns when the warp may go on; else kNever.
  Cycle serve(Client& client, Cycle now);
  Cycle serve_mbarrier(Client& client, Cycle now);
  Cycle serve_copy(Client& client, Cycle now);
  Cycle serve_wgmma(Client& client, Cycle now);
  WarpMask warpgroup_of(const Job& wgmma) const;
  void change_mbarrier(const Job& job, Cycle now);
  bool end_jobs(Cycle now);
  void end_job(const Job& job);

  const Parameters& parameters_;
  MemoryPipeline& memory_;
  HeldWarps& warps_;
  ResultSink& sink_;
  MbarrierUnit mbarriers_;
  CopyChannel loads_;
  CopyChannel stores_;
  TensorCores tensor_cores_;

  std::multimap<Cycle, Job> after_copies_;  ///< changes of mbarriers, by when the cp.async before them arrive

  bool in_use_ = false;
  std::vector<Client> clients_;  ///< by warp slot
  WarpMask clients_in_use_ = 0;
  WarpMask held_ = 0;
  WarpMask unseen_ = 0;    ///< the held warps whose commands have not been looked at yet
  bool has_news_ = false;  ///< something has changed that may let a held warp go on
};

}  // namespace smemsim
