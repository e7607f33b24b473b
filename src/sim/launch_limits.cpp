#include "src/sim/launch_limits.h"

#include <fmt/format.h>

#include "models/scheduler/residency.h"
#include "src/sim/simulate.h"
#include "src/support/compile_target.h"
#include "src/support/text.h"

namespace smemsim {
namespace {

/// Empty if the register file holds a block.
std::string lack_of_registers(const Parameters& chip, const KernelInfo& kernel) {
  if (!kernel.extents) return {};
  const auto& block = kernel.extents->block;
  const std::uint64_t threads = std::uint64_t{block[0]} * block[1] * block[2];
  const std::uint64_t room = std::uint64_t{warps_with_registers(chip.sm, kernel.code.registers)} * kWarpSize;
  if (threads <= room) return {};
  return fmt::format("a block has {} with {} each, and sm.registers holds {} such threads",
                     counted(threads, "thread"), counted(kernel.code.registers, "register"), grouped(room));
}

}  // namespace

std::string reason_to_refuse(const Parameters& chip, const KernelInfo& kernel) {
  if (!kernel.extents) return {};
  const LaunchParameters& limits = chip.launch;
  const auto& [block, grid, cluster_blocks] = *kernel.extents;
  if (cluster_blocks != 0 && limits.max_cluster_blocks == 0)
    return "the kernel uses thread block clusters, which need compute capability 9.0";
  struct Bound {
    std::uint64_t size;
    unsigned limit;
    const char* what;
    const char* key;
  };
  const std::uint64_t threads = std::uint64_t{block[0]} * block[1] * block[2];
  for (const auto& [size, limit, what, key] :
       {Bound{cluster_blocks, limits.max_cluster_blocks, "the number of blocks in a cluster",
              "max_cluster_blocks"},
        Bound{block[0], limits.max_block_x, "the block's x", "max_block_x"},
        Bound{block[1], limits.max_block_y, "the block's y", "max_block_y"},
        Bound{block[2], limits.max_block_z, "the block's z", "max_block_z"},
        Bound{threads, limits.max_threads, "the number of threads in a block", "max_threads"},
        Bound{grid[0], limits.max_grid_x, "the grid's x", "max_grid_x"},
        Bound{grid[1], limits.max_grid_y, "the grid's y", "max_grid_y"},
        Bound{grid[2], limits.max_grid_z, "the grid's z", "max_grid_z"}}) {
    if (limit != kUnlimited && size > limit)
      return fmt::format("{} is {}, and launch.{} is {}", what, grouped(size), key, grouped(limit));
  }
  // Another target's code says little about how many registers this chip's own would have.
  if (CompileTarget::number_of(kernel.code.target) != CompileTarget::number_of(limits.target)) return {};
  const std::string lack = lack_of_registers(chip, kernel);
  return lack.empty() ? "" : lack + "; __launch_bounds__ makes the compiler use fewer";
}

void check_launch(const Parameters& chip, const KernelInfo& kernel) {
  const std::string reason = reason_to_refuse(chip, kernel);
  if (reason.empty()) return;
  const std::string& name = kernel.listed.name;
  throw ChipRefusal({kernel.file},
                    fmt::format("{} would refuse {}: {}", chip.name,
                                name.empty() ? "this launch" : "the launch " + in_quotes(name), reason));
}

std::vector<Note> launch_notes(const Parameters& chip, const KernelInfo& kernel) {
  const std::string lack = lack_of_registers(chip, kernel);
  if (lack.empty()) return {};
  return {
      {fmt::format("{} could not launch this code: {}. One block at a time was resident", chip.name, lack)}};
}

}  // namespace smemsim
