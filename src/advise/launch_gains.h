#pragma once

#include <functional>
#include <memory>

#include "src/advise/advice.h"
#include "src/estimate/estimate_run.h"

namespace smemsim::advise {

/// Estimates the first launch of each kernel, as it is and under each choice; unless asked, only if it has
/// conflicts. Choices that make it slower are dropped, and one that is clearly faster goes first. In a launch
/// file, all of such a kernel's launches are estimated as they are. `open` reads the advised input anew, with
/// all its blocks.
void add_estimates(const Config& config, const std::function<std::unique_ptr<Input>()>& open,
                   EstimateWish wish, Advice& advice);

/// Ranks the kernels of a launch file by what their conflicts cost. If there are more than `most_featured`,
/// only that many stay featured: the first that some layout helps.
void rank_kernels(Advice& advice, std::size_t most_featured);

}  // namespace smemsim::advise
