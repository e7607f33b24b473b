#pragma once

#include "models/logic/lane_loops.h"

namespace smemsim {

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
