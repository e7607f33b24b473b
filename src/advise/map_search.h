#pragma once

#include <vector>

#include "src/advise/finalist.h"
#include "src/advise/scorer.h"

namespace smemsim::advise {

/// The best allowed map of each family for some of a region's patterns, as far as it beats doing nothing.
/// The more intricate families are searched only where the simpler ones leave something to gain.
std::vector<Finalist> best_maps(const Parameters& chip, const Region& region, std::uint32_t spare_bytes,
                                std::vector<Weighted> patterns);

}  // namespace smemsim::advise
