#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "models/isa/command.h"
#include "src/advise/excerpt.h"
#include "src/advise/pattern.h"

namespace smemsim::advise {

/// What the search needs of one kernel, over all its launches.
struct Profile {
  KernelInfo kernel;
  std::vector<std::size_t> launches{};  ///< their positions among the input's kernels
  std::deque<Pattern> patterns{};
  std::vector<Site> places{};
  std::vector<Note> notes{};
  std::uint64_t accesses = 0;
  unsigned barriers = 0;             ///< the most that a block reserves
  unsigned registers = 0;            ///< the most that a thread has
  unsigned warps = 0;                ///< of the largest block
  std::uint32_t shared_bytes = 0;    ///< the most that a block asks for or touches
  std::uint32_t reserved_bytes = 0;  ///< how many of those bytes the chip reserves anyway
  std::uint32_t dynamic_bytes = 0;   ///< the last of those bytes, if the launch gave their number
  /// What bulk copies, wgmma and mbarriers use, as the end of each range by its start. Their descriptors fix
  /// the layout there.
  std::map<Address, Address> engine_ranges{};
  unsigned engine_alignment = 1;  ///< those ranges can move by a multiple of this
  Excerpt excerpt{};
};

/// Reads the input once. Launches with one name and the same arrays are one kernel, since they share their
/// code. Each excerpt ends soon after `excerpt_accesses`. What the chip cannot run throws InputError.
std::vector<std::shared_ptr<const Profile>> read_profiles(
    const Parameters& chip, Input& input, std::uint64_t excerpt_accesses, std::uint32_t dynamic_bytes,
    const std::function<void(std::uint64_t)>& on_progress);

}  // namespace smemsim::advise
