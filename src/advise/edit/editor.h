#pragma once

#include <span>

#include "src/advise/edit/draft.h"

namespace smemsim::advise {

/// A change of a kernel's source that is meant to give its tiles new layouts. Only a run tells if it does.
struct SourceEdit {
  Rewrite rewrite{};
  Form form = Form::kPitch;
  std::uint32_t added_dynamic_bytes = 0;
  bool resizes_launch = false;  ///< the source has the launch, and that then gives those bytes
};

/// Writes layouts in the source's own terms: a constant that sets the pitch, else the declaration, and the
/// subscripts where that is not enough.
class Editor {
 public:
  /// All must outlive it.
  Editor(const SourceCode& code, const std::vector<Tile>& tiles, const Profile& profile)
      : code_(code), tiles_(tiles), profile_(profile) {}

  /// The tiles through which a region is accessed. `is_reused` if others start at the same address.
  std::vector<const Tile*> tiles_of(const Region& region, bool is_reused) const;
  /// The lengths in bytes that the source gives to the rows of these tiles, the likeliest first.
  std::vector<std::uint32_t> pitches_of(const Region& region, std::span<const Tile* const> tiles) const;

  /// Throws NotEditable.
  SourceEdit edit(std::span<const TileChange> changes, bool may_change_constants) const;

 private:
  const SourceCode& code_;
  const std::vector<Tile>& tiles_;
  const Profile& profile_;
};

}  // namespace smemsim::advise
