#pragma once

#include <array>
#include <utility>

#include "models/logic/instruction.h"
#include "models/logic/scheduling_policy.h"

namespace smemsim {

/// The barriers of one block. Each call returns the warps that it releases.
class BarrierTable {
 public:
  explicit BarrierTable(unsigned warps = 0) : live_warps_(warps) {}

  WarpMask arrive(const InstructionHeader& instruction, unsigned slot) {
    Barrier& barrier = barriers_[instruction.barrier_id];
    barrier.expected = instruction.barrier_warps;
    ++barrier.arrived;
    if (instruction.op.kind == OpKind::kBarrier) barrier.waiting |= warp_bit(slot);
    return open_if_complete(barrier);
  }

  /// A finished warp no longer holds up a barrier of the whole block.
  WarpMask finish_warp() {
    --live_warps_;
    WarpMask released = 0;
    for (Barrier& barrier : barriers_) released |= open_if_complete(barrier);
    return released;
  }

  unsigned live_warps() const { return live_warps_; }
  /// How many barriers have opened.
  std::uint64_t epoch() const { return epoch_; }

 private:
  struct Barrier {
    unsigned expected = 0;
    unsigned arrived = 0;
    WarpMask waiting = 0;
  };

  WarpMask open_if_complete(Barrier& barrier) {
    if (barrier.arrived == 0 || barrier.arrived < (barrier.expected == 0 ? live_warps_ : barrier.expected))
      return 0;
    ++epoch_;
    return std::exchange(barrier, {}).waiting;
  }

  std::array<Barrier, kBarriersPerBlock> barriers_{};
  unsigned live_warps_;
  std::uint64_t epoch_ = 0;
};

}  // namespace smemsim
