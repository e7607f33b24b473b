#pragma once

#include "models/logic/parameters.h"

namespace smemsim {

/// From an uncontended load's issue to its first grant: the register read and one link.
constexpr unsigned cycles_to_crossbar(const Parameters& parameters) {
  return parameters.warp_scheduler.address_cycles + 1;
}

/// The least `crossbar.load_latency` that the stages allow: on to the arbiter, to the banks, through them and
/// home.
constexpr unsigned shortest_load_latency(const Parameters& parameters) {
  return cycles_to_crossbar(parameters) + 2 + parameters.banks.cycle_time + 1;
}

}  // namespace smemsim
