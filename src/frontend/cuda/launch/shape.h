#pragma once

#include <string>

#include "src/frontend/cuda/execute/run.h"
#include "src/frontend/cuda/launch/options.h"

namespace smemsim::cuda {

/// The kernel, as if it stated the cluster that the options ask for. Refuses another than it does state.
Routine with_cluster(Routine kernel, const std::string& file, const CudaOptions& options);

/// The launch that the options ask for. Refuses one that the kernel's directives forbid, or that cannot
/// be executed. The limits of a particular chip are checked by the simulation.
LaunchShape shape_of_launch(const Program& program, const std::string& file, const CudaOptions& options);

}  // namespace smemsim::cuda
