#pragma once

#include "models/logic/lanes.h"

// Loops over the lanes of a warp, in forms that compile to straight-line or vector code.
namespace smemsim {

/// The lanes for which `test(lane)` holds. Every lane is tested.
template <class Test>
[[gnu::always_inline]] inline LaneMask lanes_where(const Test& test) {
  static constexpr PerLane<LaneMask> kBits = [] {
    PerLane<LaneMask> bits{};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = lane_bit(lane);
    return bits;
  }();
  LaneMask mask = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) mask |= kBits[lane] & -static_cast<LaneMask>(test(lane));
  return mask;
}

/// Visits the lanes of a mask, the highest first, so that the lowest has the last word.
template <class Visit>
[[gnu::always_inline]] inline void for_lanes_downwards(LaneMask lanes, const Visit& visit) {
  if (lanes == kAllLanes) {
#pragma GCC unroll 32
    for (unsigned done = 0; done < kWarpSize; ++done) visit(kWarpSize - 1 - done);
    return;
  }
  while (lanes != 0) {
    const unsigned lane = highest_lane(lanes);
    lanes ^= lane_bit(lane);
    visit(lane);
  }
}

/// Visits the lanes of a mask in ascending order.
template <class Visit>
[[gnu::always_inline]] inline void for_lanes(LaneMask lanes, const Visit& visit) {
  if (lanes == kAllLanes) {
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < kWarpSize; ++lane) visit(lane);
    return;
  }
  for (const unsigned lane : Lanes(lanes)) visit(lane);
}

}  // namespace smemsim
