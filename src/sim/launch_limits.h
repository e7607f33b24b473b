#pragma once

#include "models/chip/parameters.h"
#include "src/frontend/common/kernel.h"

namespace smemsim {

/// Empty unless the kernel is a CUDA launch whose block, cluster or grid is too large for the chip. A trace
/// or a recording has no launch sizes, and may be run on any chip that has room for its warps.
std::string reason_to_refuse(const Parameters& chip, const KernelInfo& kernel);

/// Throws ChipRefusal if there is such a reason.
void check_launch(const Parameters& chip, const KernelInfo& kernel);

/// What `check_launch` lets pass, though the chip would refuse it.
std::vector<Note> launch_notes(const Parameters& chip, const KernelInfo& kernel);

}  // namespace smemsim
