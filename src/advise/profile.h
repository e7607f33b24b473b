#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "src/advise/excerpt.h"
#include "src/advise/lifetimes.h"
#include "src/advise/pattern.h"

namespace smemsim::advise {

/// Equal for the sites that one expression of the source stands for, in any launch and any reading of the
/// input.
using PlaceKey = std::size_t;
PlaceKey key_of(const Site& site);

bool is_wmma(const Site& site);

/// What the search needs of one kernel, over all its launches.
struct Profile {
  KernelInfo kernel;
  std::vector<std::size_t> launches{};  ///< their positions among the input's kernels
  std::deque<Pattern> patterns{};
  std::vector<Site> places{};  ///< the first site with each key
  bool has_all_places = true;
  std::vector<Note> notes{};
  std::uint64_t accesses = 0;
  unsigned barriers = 0;             ///< the most that a block reserves
  unsigned registers = 0;            ///< the most that a thread has
  unsigned warps = 0;                ///< of the largest block
  std::uint32_t shared_bytes = 0;    ///< the most that a block asks for or touches
  std::uint32_t reserved_bytes = 0;  ///< how many of those bytes the chip reserves anyway
  std::uint32_t dynamic_bytes = 0;   ///< the last of those bytes, if the launch gave their number
  /// The blocks of all launches and their repeats, for each block that was read.
  double blocks_per_block_read = 1;
  std::vector<EngineOperand> engine_operands{};
  /// By the start of a tile, the widest access to it that the source has in code that did not run.
  std::map<Address, unsigned> unrun_accesses{};
  Lifetimes lifetimes{};
  Excerpt excerpt{};  ///< its instructions have their places as sites

  std::unique_ptr<Input> replay() const { return excerpt.open(kernel, places); }
};

/// Reads the input once. Launches with one name and the same arrays are one kernel, since they share their
/// code. Each excerpt ends soon after `excerpt_accesses`. What the chip cannot run throws InputError.
std::vector<std::shared_ptr<const Profile>> read_profiles(
    const Parameters& chip, Input& input, std::uint64_t excerpt_accesses, std::uint32_t dynamic_bytes,
    const std::function<void(std::uint64_t)>& on_progress);

}  // namespace smemsim::advise
