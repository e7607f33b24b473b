#pragma once

#include "src/advise/edit/draft.h"

namespace smemsim::advise {

/// The bytes of one row of a view with several dimensions; 0 for a flat one. A row whose length cannot be
/// worked out is taken to be the region's.
std::uint32_t row_bytes_of(const Terms& terms, const View& view, const Region& region);

/// Puts the whole map into the last subscript of a use, by way of a function.
void map_last_subscript(const SourceCode& code, const TileChange& change, const View& view, const Use& use,
                        Draft& draft);

/// Maps the subscripts of a pointer that still points where it did, by its distance from `base`.
void map_through_base(const SourceCode& code, const TileChange& change, const View& base, const View& pointer,
                      Draft& draft);

/// Puts a map's XOR into all subscripts of a tile. Any change of its declared rows is left to the caller.
void swizzle_subscripts(const SourceCode& code, const TileChange& change, const Tile& tile, Draft& draft);

}  // namespace smemsim::advise
