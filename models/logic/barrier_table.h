#pragma once

#include <array>
#include <optional>
#include <utility>

#include "models/logic/instruction.h"
#include "models/logic/scheduling_policy.h"

namespace smemsim {

/// The barriers of one block. A call that opens a barrier returns the warps that waited there.
class BarrierTable {
 public:
  explicit BarrierTable(unsigned warps = 0) : live_warps_(warps) {}

  std::optional<WarpMask> arrive(const InstructionHeader& instruction, unsigned slot) {
    Barrier& barrier = barriers_[instruction.barrier_id];
    barrier.expected = instruction.barrier_warps;
    ++barrier.arrived;
    if (instruction.op.kind == OpKind::kBarrier) barrier.waiting |= warp_bit(slot);
    return open_if_complete(barrier);
  }

  /// A finished warp no longer holds up a barrier of the whole block.
  std::optional<WarpMask> finish_warp() {
    --live_warps_;
    std::optional<WarpMask> released;
    for (Barrier& barrier : barriers_) {
      if (const auto waiting = open_if_complete(barrier)) released = released.value_or(0) | *waiting;
    }
    return released;
  }

  unsigned live_warps() const { return live_warps_; }

 private:
  struct Barrier {
    unsigned expected = 0;
    unsigned arrived = 0;
    WarpMask waiting = 0;
  };

  std::optional<WarpMask> open_if_complete(Barrier& barrier) const {
    const unsigned expected = barrier.expected == 0 ? live_warps_ : barrier.expected;
    if (barrier.arrived == 0 || barrier.arrived < expected) return std::nullopt;
    return std::exchange(barrier, {}).waiting;
  }

  std::array<Barrier, kBarriersPerBlock> barriers_{};
  unsigned live_warps_;
};

}  // namespace smemsim
