#pragma once

#include "models/logic/lanes.h"

namespace smemsim {

/// The lanes for which `test(lane)` holds. Written without branches, so that it compiles to vector code.
template <class Test>
LaneMask lanes_where(const Test& test) {
  static constexpr PerLane<LaneMask> kBits = [] {
    PerLane<LaneMask> bits{};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = lane_bit(lane);
    return bits;
  }();
  LaneMask mask = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) mask |= kBits[lane] & -static_cast<LaneMask>(test(lane));
  return mask;
}

/// Those of `lanes` whose address is `wanted`.
inline LaneMask lanes_at(const PerLane<Address>& address, LaneMask lanes, Address wanted) {
  return lanes & lanes_where([&](unsigned lane) { return address[lane] == wanted; });
}

/// Those of `lanes` whose address lies in the same 32-bit word as `wanted`.
inline LaneMask lanes_at_word(const PerLane<Address>& address, LaneMask lanes, Address wanted) {
  return lanes &
         lanes_where([&](unsigned lane) { return address[lane] / kWordBytes == wanted / kWordBytes; });
}

}  // namespace smemsim
