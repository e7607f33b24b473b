#pragma once

#include "models/logic/scoreboard.h"
#include "models/logic/warp_time.h"

namespace smemsim {

/// Where a warp stands with an access that the memory unit may hand back.
enum class Hold : std::uint8_t {
  kNone,
  kAwaitingVerdict,  ///< later accesses wait, or they could overtake a replay
  kMustReplay,
  kReplayed,
};

/// What a warp asks of its scheduler.
enum class Wish : std::uint8_t {
  kNothing,
  kOtherInstruction,
  kQueueEntry,
  kSleep,  ///< until `Warp::wake_cycle`
  kExit,
};

/// The state of the warp in one slot.
struct Warp {
  struct Need {
    Wish wish;
    WarpState state;  ///< while the wish is not granted
  };

  WarpId id{};
  unsigned block_slot = 0;
  unsigned scheduler = 0;

  Request* next = nullptr;  ///< fetched and not yet issued; null after the last
  std::uint32_t gap_left = 0;
  Scoreboard scoreboard{};
  Hold hold = Hold::kNone;
  Request* held = nullptr;
  bool at_barrier = false;
  unsigned queued_barriers = 0;
  InstructionHeader last_barrier{};
  Cycle wake_cycle = 0;

  WarpState state = WarpState::kIdle;
  Cycle state_since = 0;
  Cycle queue_full_mark = 0;  ///< its queue's count of full cycles when the warp began to want an entry
  WarpTime time{};

  Need need(Cycle now) const {
    using enum WarpState;
    if (at_barrier) return {Wish::kNothing, kBarrier};
    if (now < wake_cycle) return {Wish::kSleep, hold == Hold::kMustReplay ? kReplay : kBarrier};
    if (hold == Hold::kMustReplay) return {Wish::kQueueEntry, kReplay};
    if (hold == Hold::kReplayed) return {Wish::kNothing, kReplay};
    if (next == nullptr)
      return {scoreboard.drained() && queued_barriers == 0 ? Wish::kExit : Wish::kNothing, kDraining};
    if (scoreboard.waits_for(next->instruction.dep)) return {Wish::kNothing, kDependency};
    if (gap_left != 0) return {Wish::kOtherInstruction, kLostArbitration};
    if (hold == Hold::kAwaitingVerdict) return {Wish::kNothing, kQueueFull};
    return {Wish::kQueueEntry, kLostArbitration};
  }

  void enter(WarpState next_state, Cycle now) {
    time.cycles[state] += now - state_since;
    state = next_state;
    state_since = now;
  }
};

}  // namespace smemsim
