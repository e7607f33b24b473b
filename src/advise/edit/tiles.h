#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/advise/edit/mentions.h"
#include "src/advise/profile.h"

// How the source of a kernel speaks of its shared memory.

namespace smemsim::advise {

/// A shared array, a member of a shared structure, or the part of a buffer from a constant offset on.
struct Tile {
  enum class Kind : std::uint8_t { kArray, kMember, kPart };

  Kind kind = Kind::kArray;
  std::size_t array = 0;   ///< among the kernel's
  std::size_t parent = 0;  ///< the tile whose start a part counts from
  Address start = 0;
  std::string element_type{};
  std::vector<View> views{};  ///< its own name first
  bool has_twin = false;      ///< another branch of a conditional declares it too

  const View& own() const { return views.front(); }
};

/// Each array whose declaration is found comes before its members and parts.
std::vector<Tile> find_tiles(SourceCode& code, const Profile& profile);

/// The kernel's arrays, with the tiles in place of those that have any.
std::vector<SharedArray> arrays_of(const SourceCode& code, const std::vector<Tile>& tiles,
                                   const Profile& profile);

/// False for a buffer that is only the base of other tiles.
bool is_accessed(const Tile& tile);

/// The token that names the kernel: without its namespaces and its template's arguments.
std::string name_in_source(const KernelInfo& kernel);

/// Whether the array gets its size from the launch.
bool is_extern(const SourceCode& code, const Tile& array);

}  // namespace smemsim::advise
