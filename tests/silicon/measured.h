#pragma once

#include "tests/common/json_lines.h"
#include "tests/common/simulation.h"

namespace smemsim::test {

inline std::vector<nlohmann::json> measurements(const std::string& name, std::size_t every = 1) {
  return json_lines("tests/silicon/data/" + name, every);
}

/// An inactive lane's address is null.
inline Instruction measured_access(const std::string& op, const nlohmann::json& addresses) {
  LaneMask active = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) active |= addresses[lane].is_null() ? 0 : lane_bit(lane);
  return access(
      op, [&](unsigned lane) { return addresses[lane].get<Address>(); }, active);
}

}  // namespace smemsim::test
