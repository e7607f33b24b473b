#pragma once

#include <span>

#include "src/advise/edit/draft.h"

// The sizes and offsets that follow from a new layout.

namespace smemsim::advise {

struct AddedRoom {
  std::uint32_t dynamic_bytes = 0;
  bool resizes_launch = false;
};

/// The places that state the sizes of the buffers of some changed tiles, at a launch too, and the offsets
/// within them.
std::vector<TokenRange> sizes_of(const SourceCode& code, const std::vector<Tile>& tiles,
                                 const Profile& profile, std::span<const TileChange> changes);

/// A size or an offset, in units of `unit` bytes, with `extra` bytes added for a padding. It follows the
/// source's constants where it can.
std::string grown(const SourceCode& code, TokenRange text, unsigned unit, std::int64_t extra,
                  const TileChange& change, Draft& draft);

/// Lengthens flat arrays, moves the later parts of a buffer up, and asks the launch for more, as far as the
/// changed `constants` do not see to that.
AddedRoom make_room(const SourceCode& code, const std::vector<Tile>& tiles, const Profile& profile,
                    std::span<const TileChange> changes, const Terms::Changes& constants, Draft& draft);

}  // namespace smemsim::advise
