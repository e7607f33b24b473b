#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "src/frontend/common/kernel.h"
#include "src/frontend/common/packed_stream.h"

namespace smemsim::advise {

/// The start of a kernel's launches, kept for simulation.
struct Excerpt {
  struct KeptBlock {
    BlockInfo info;
    std::vector<PackedStream> warps;
  };
  using KeptLaunch = std::deque<std::shared_ptr<const KeptBlock>>;

  std::deque<KeptLaunch> launches{};
  std::uint64_t accesses = 0;

  /// Replays it as launches of `kernel`. The excerpt and its sites must outlive the replay.
  std::unique_ptr<Input> open(const KernelInfo& kernel, std::span<const Site> sites) const;
};

}  // namespace smemsim::advise
