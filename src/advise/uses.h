#pragma once

#include <vector>

#include "src/advise/region.h"

namespace smemsim::advise {

/// Cuts a region where it is reused: where places that hand data to each other leave it to others, which
/// never need it at the same time. The parts come by address, and the uses of one in the order of time.
/// Empty if nothing in it is reused.
std::vector<Region> uses_of(const Region& region, const Profile& profile);

}  // namespace smemsim::advise
