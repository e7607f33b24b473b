#pragma once

#include <cstdint>
#include <tuple>

#include "src/advise/address_map.h"
#include "src/advise/region.h"

// Which maps are allowed, and which of two is better.

namespace smemsim::advise {

/// Every access and element is still whole and aligned, and XOR gives each a place of its own.
bool keeps_pieces_whole(const Region& region, const AddressMap& map);
/// It does that, drops nothing but a pad, suits the region's consumer, and makes the region at most
/// `spare_bytes` longer.
bool is_allowed(const Region& region, const AddressMap& map, std::uint32_t spare_bytes);

enum class Family : std::uint8_t { kUnchanged, kPadding, kSwizzle, kXor, kPaddingAndXor };

Family family_of(const AddressMap& map);

/// What a map asks of the programmer, the least first.
enum class Effort : std::uint8_t {
  kNone,
  kDeclaration,  ///< a few more elements, or fewer, in each row of a declared array
  kOneStep,      ///< any other padding, or a swizzle, perhaps in place of a pad
  kXor,
  kPaddingAndXor,
};

/// Whether its padding adds whole elements to each row of a declared array, or takes some out.
bool changes_declared_row(const Region& region, const AddressMap& map);
/// Whether it does nothing else.
bool changes_declaration(const Region& region, const AddressMap& map);
Effort effort_of(const Region& region, const AddressMap& map);

/// Whether the map moves the elements of a named array as wholes, counting from one of them.
bool acts_on_elements(const Region& region, const AddressMap& map);

/// Orders maps of equal cost: the simpler first, then the smaller, then one that subscripts can say. A longer
/// row is more likely to be the real one.
using Simplicity = std::tuple<Effort, bool, std::uint64_t, bool, std::size_t, unsigned, std::int64_t>;
Simplicity simplicity_of(const Region& region, const AddressMap& map);

struct Finalist {
  AddressMap map;
  std::uint64_t excess = 0;  ///< wavefronts beyond the floor
};

}  // namespace smemsim::advise
