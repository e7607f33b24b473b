#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "src/advise/finalist.h"

namespace smemsim::advise {

/// A region with the best map of each family that helps, the best first, and last the map that changes
/// nothing.
struct SearchedRegion {
  Region region;
  std::vector<Finalist> finalists;

  const Finalist& best() const { return finalists.front(); }
};

/// Finds maps that make regions no more than `spare_bytes` longer.
class RegionSearch {
 public:
  RegionSearch(const Parameters& chip, std::uint32_t spare_bytes) : chip_(chip), spare_bytes_(spare_bytes) {}

  /// The region whole, or cut where that is better or simpler.
  std::vector<SearchedRegion> search(const Region& region, const Profile& profile, Cuts cuts) const;
  /// The best change of this pitch alone, if any helps. Of equals, it is the shortest.
  std::optional<Finalist> best_pitch(const Region& region, std::uint32_t row_bytes,
                                     bool may_shrink = true) const;

 private:
  std::vector<SearchedRegion> search_one_use(const Region& region, Cuts cuts) const;
  SearchedRegion search_whole(const Region& region) const;
  SearchedRegion search_modes(Region region) const;
  std::vector<SearchedRegion> search_tiles(const std::vector<Region>& tiles) const;
  SearchedRegion ranked(Region region, const std::vector<Finalist>& maps) const;

  const Parameters& chip_;
  std::uint32_t spare_bytes_;
};

}  // namespace smemsim::advise
