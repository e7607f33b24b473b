#include "src/frontend/cuda/launch/shape.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "models/isa/warp_mask.h"
#include "src/frontend/common/code_words.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

// What the executor can count. A chip's own limits are keys of its config.
constexpr unsigned kMostThreads = kMaxWarps * kWarpSize;
constexpr std::uint32_t kLargestExtent = std::numeric_limits<std::int32_t>::max();
constexpr std::uint64_t kMostBlocks = std::numeric_limits<std::int64_t>::max();

bool holds_at_most(const Extents& extents, std::uint64_t most) {
  const auto fits = [](std::uint32_t extent) { return extent >= 1 && extent <= kLargestExtent; };
  return std::ranges::all_of(extents, fits) && std::uint64_t{extents[0]} * extents[1] <= most / extents[2];
}

std::string as_typed(const Extents& extents) { return fmt::format("{}", fmt::join(extents, ",")); }

Extents check_block(const LaunchRules& rules, const std::string& file, const CudaOptions& options) {
  const auto block = options.block ? options.block : rules.required_block;
  if (!block)
    throw InputError({file},
                     "give the size of the thread block with --block X[,Y[,Z]], or have 'smemsim capture' "
                     "take the launch from your program");
  if (const Extents required = rules.required_block.value_or(*block); required != *block)
    throw InputError({file}, "this kernel requires --block " + as_typed(required));
  if (!holds_at_most(*block, kMostThreads))
    throw InputError({"--block"}, "a block has from 1 to " + counted(kMostThreads, "thread") +
                                      ", and most chips allow fewer");
  if (const Extents largest = rules.largest_block.value_or(*block);
      holds_at_most(largest, kMostThreads) && volume(*block) > volume(largest)) {
    throw InputError({file},
                     fmt::format("--block gives {}, but this kernel's __launch_bounds__ (.maxntid) allows "
                                 "at most {}, so a GPU would refuse the launch",
                                 counted(volume(*block), "thread"), grouped(volume(largest))));
  }
  return *block;
}

/// By default it is one cluster.
Extents check_grid(const Program& program, const std::string& file, const CudaOptions& options) {
  const Extents cluster = program.cluster();
  if (!holds_at_most(cluster, kMostClusterBlocks)) {
    throw InputError(
        {file}, fmt::format("this kernel asks for clusters of {} blocks, and no GPU has more than {} in one",
                            as_typed(cluster), kMostClusterBlocks));
  }
  Extents grid = options.grid.value_or(cluster);
  for (unsigned axis = 0; axis < grid.size(); ++axis) {
    if (options.grid && program.kernel->rules.grid_counts_clusters)
      grid[axis] = std::min<std::uint64_t>(std::uint64_t{grid[axis]} * cluster[axis], kU32.mask());
  }
  if (!holds_at_most(grid, kMostBlocks))
    throw InputError({"--grid"},
                     "a grid has from 1 to 2^31 - 1 blocks on each axis, and fewer than 2^63 in all");
  if (!std::ranges::equal(grid, cluster,
                          [](std::uint32_t all, std::uint32_t one) { return all % one == 0; })) {
    throw InputError({file},
                     fmt::format("--grid {} is no multiple of this kernel's cluster of {} blocks, so a GPU "
                                 "would refuse the launch",
                                 as_typed(grid), as_typed(cluster)));
  }
  return grid;
}

void check_static_bytes(const Program& program, const std::string& file) {
  const std::uint32_t bytes = program.static_shared_bytes - program.reserved_bytes;
  if (bytes <= kMostStaticBytes || program.module->is_for_one_chip) return;
  throw InputError({file},
                   fmt::format("this kernel has {} of static shared memory, and ptxas allows at most {}; "
                               "more must be dynamic (extern __shared__)",
                               counted(bytes, "byte"), grouped(kMostStaticBytes)));
}

std::optional<std::uint32_t> dynamic_bytes_of(const CudaOptions& options) {
  if (!options.dynamic_shared_bytes) return std::nullopt;
  return *options.dynamic_shared_bytes + options.added_dynamic_bytes;
}

}  // namespace

Routine with_cluster(Routine kernel, const std::string& file, const CudaOptions& options) {
  if (!options.cluster) return kernel;
  if (const Extents required = kernel.rules.cluster.value_or(*options.cluster); required != *options.cluster)
    throw InputError({file}, "this kernel requires --cluster " + as_typed(required));
  if (!holds_at_most(*options.cluster, kMostClusterBlocks))
    throw InputError({"--cluster"}, "a cluster has from 1 to " + counted(kMostClusterBlocks, "block"));
  kernel.rules.cluster = options.cluster;
  return kernel;
}

LaunchShape shape_of_launch(const Program& program, const std::string& file, const CudaOptions& options) {
  const LaunchShape launch{check_block(program.kernel->rules, file, options),
                           check_grid(program, file, options), dynamic_bytes_of(options),
                           options.max_instructions.value_or(CudaOptions::kDefaultMaxInstructions),
                           options.tensor_maps};
  if (launch.dynamic_bytes > kLargestAllocation)
    throw InputError({"--dynamic-shared"}, "no chip has more than 16 MiB");
  check_static_bytes(program, file);
  return launch;
}

}  // namespace smemsim::cuda
