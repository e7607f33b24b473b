#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/advise/profile.h"
#include "src/frontend/cuda/source/declarator.h"

// How the source of a kernel speaks of its shared memory.

namespace smemsim::advise {

using cuda::Definition;
using cuda::kNoToken;
using cuda::SourceCode;
using cuda::TokenId;
using cuda::TokenRange;

/// One mention of an array, or of a pointer into it.
struct Use {
  TokenId name = kNoToken;
  TokenRange whole{};  ///< with its subscripts, casts and parentheses
  /// What stands in its brackets, or is added to it as a pointer.
  std::vector<TokenRange> subscripts{};
  bool is_flat = false;     ///< a single subscript counts across all rows
  unsigned unit_bytes = 0;  ///< of the last subscript; 0 if unknown
  bool is_pointer = false;  ///< it gives an address, not an element
  bool moves_on = false;    ///< its address is then indexed further
  bool makes_view = false;  ///< of this tile or another
  bool makes_tile = false;
  std::vector<TokenRange> strides{};  ///< the arguments beside it in a call that may be the distance of rows
  cuda::Declarator cast{};            ///< the type that it is last cast to, if any
};

/// A name through which a tile is accessed: its own, or that of a pointer or a parameter.
struct View {
  TokenId name = kNoToken;
  unsigned element_bytes = 0;
  std::vector<TokenRange> extents{};  ///< one for each subscript; empty where none is written
  std::optional<Use> made_by{};
  std::vector<Use> uses{};
  TokenRange scope{};  ///< empty for a member
};

/// A shared array, a member of a shared structure, or the part of a buffer from a constant offset on.
struct Tile {
  enum class Kind : std::uint8_t { kArray, kMember, kPart };

  Kind kind = Kind::kArray;
  std::size_t array = 0;   ///< among the kernel's
  std::size_t parent = 0;  ///< the tile whose start a part counts from
  Address start = 0;
  std::string element_type{};
  std::vector<View> views{};  ///< its own name first

  const View& own() const { return views.front(); }
};

/// Each array whose declaration is found comes before its members and parts.
std::vector<Tile> find_tiles(SourceCode& code, const Profile& profile);

/// The kernel's arrays, with the tiles in place of those that have any.
std::vector<SharedArray> arrays_of(const SourceCode& code, const std::vector<Tile>& tiles,
                                   const Profile& profile);

/// Whether the array gets its size from the launch.
bool is_extern(const SourceCode& code, const Tile& array);

}  // namespace smemsim::advise
