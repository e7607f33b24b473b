#include "src/advise/region_search.h"

#include <set>

#include "src/advise/candidates.h"
#include "src/advise/map_search.h"

namespace smemsim::advise {
namespace {

constexpr std::size_t kSampleSize = 128;
constexpr std::size_t kMissedPerRound = 32;
constexpr unsigned kMostRounds = 6;

/// The patterns that keep a map off the floor, if the sample showed none of them.
std::vector<const Pattern*> missed_by_sample(const Parameters& chip, const Region& region,
                                             const std::vector<Finalist>& found) {
  Scorer scorer(chip, {});
  const auto passed = [](const Finalist& finalist) { return finalist.excess == 0; };
  std::vector<const Pattern*> missed;
  for (const Pattern* pattern : region.patterns) {
    const auto fails = [&](const Finalist& finalist) {
      return passed(finalist) && scorer.excess(*pattern, finalist.map) != 0;
    };
    if (std::ranges::any_of(found, fails)) missed.push_back(pattern);
  }
  return missed;
}

/// Wavefronts beyond the floor, then the most intricate map, then how many maps there are.
std::tuple<std::uint64_t, Effort, unsigned> standing_of(const std::vector<SearchedRegion>& regions) {
  std::uint64_t excess = 0;
  Effort effort = Effort::kNone;
  unsigned changed = 0;
  for (const SearchedRegion& searched : regions) {
    excess += searched.best().excess;
    effort = std::max(effort, effort_of(searched.region, searched.best().map));
    changed += searched.best().map.is_identity() ? 0 : 1;
  }
  return {excess, effort, changed};
}

}  // namespace

std::vector<SearchedRegion> RegionSearch::search(const Region& region) const {
  std::vector<SearchedRegion> whole{search_whole(region)};
  const auto [excess, effort, changed] = standing_of(whole);
  if ((excess == 0 && effort <= Effort::kOneStep) || region.declared_row_bytes() != 0) return whole;
  const std::vector<Region> tiles = likely_tiles(region);
  if (tiles.size() == 1) return whole;
  return std::min(whole, search_tiles(tiles),
                  [](const auto& left, const auto& right) { return standing_of(left) < standing_of(right); });
}

// The search sees a sample. Patterns that prove it too hopeful join the sample for another round.
SearchedRegion RegionSearch::search_whole(const Region& region) const {
  if (!region.engine_parts.empty()) return ranked(region, {});
  if (Scorer(chip_, weighted_by_count(region.patterns)).excess_within(0, {})) return {region, {Finalist{}}};
  std::vector<Weighted> sample = sample_of(region.patterns, kSampleSize);
  std::vector<Finalist> all_found;
  for (unsigned round = 0; round < kMostRounds; ++round) {
    const std::vector<Finalist> found = best_maps(chip_, region, spare_bytes_, sample);
    all_found.insert(all_found.end(), found.begin(), found.end());
    const std::vector<Weighted> missed = sample_of(missed_by_sample(chip_, region, found), kMissedPerRound);
    if (missed.empty()) break;
    sample.insert(sample.end(), missed.begin(), missed.end());
  }
  return ranked(region, all_found);
}

std::optional<Finalist> RegionSearch::best_pitch(const Region& region, std::uint32_t row_bytes) const {
  if (row_bytes == 0 || region.patterns.empty()) return std::nullopt;
  Scorer scorer(chip_, weighted_by_count(region.patterns));
  Finalist best{{}, scorer.excess({})};
  const std::vector<Address> origins =
      region.is_whole_array() ? std::vector{region.begin} : likely_origins(region, chip_.banks);
  for (const Address origin : origins) {
    for (const Padding& padding : pitches(region, origin, row_bytes, chip_.banks)) {
      const AddressMap map{origin, padding};
      if (best.excess == 0 || !region.engine_parts.empty() || !is_allowed(region, map, spare_bytes_))
        continue;
      if (const auto excess = scorer.excess_within(best.excess - 1, map)) best = {map, *excess};
    }
  }
  return best.map.pads() ? std::optional(best) : std::nullopt;
}

// A tile joins the one before it if a map of either serves both as well.
std::vector<SearchedRegion> RegionSearch::search_tiles(const std::vector<Region>& tiles) const {
  std::vector<SearchedRegion> result;
  for (const Region& tile : tiles) {
    result.push_back(search_whole(tile));
    if (result.size() == 1) continue;
    const SearchedRegion& last = result.back();
    SearchedRegion& before = result[result.size() - 2];
    if (before.best().map.is_identity() != last.best().map.is_identity()) continue;

    Region both = before.region;
    both.extend(tile);
    std::vector<Finalist> maps = before.finalists;
    for (Finalist moved : last.finalists) {
      moved.map.origin = before.best().map.origin;
      maps.push_back(std::move(moved));
    }
    SearchedRegion together = ranked(std::move(both), maps);
    if (standing_of({together}) > standing_of({before, last})) continue;
    before = std::move(together);
    result.pop_back();
  }
  return result;
}

/// Scores the maps on all of the region's patterns.
SearchedRegion RegionSearch::ranked(Region region, const std::vector<Finalist>& maps) const {
  Scorer scorer(chip_, weighted_by_count(region.patterns));
  const Finalist unchanged{{}, scorer.excess({})};
  std::vector<Finalist> finalists{unchanged};
  for (const Finalist& found : maps) {
    if (unchanged.excess == 0 || !region.engine_parts.empty() || found.map.is_identity() ||
        !is_allowed(region, found.map, spare_bytes_))
      continue;
    if (const auto excess = scorer.excess_within(unchanged.excess - 1, found.map))
      finalists.push_back({found.map, *excess});
  }
  std::ranges::stable_sort(finalists, {}, [&](const Finalist& finalist) {
    return std::pair(finalist.excess, simplicity_of(region, finalist.map));
  });
  std::set<Family> seen;
  std::erase_if(finalists,
                [&](const Finalist& finalist) { return !seen.insert(family_of(finalist.map)).second; });
  return {std::move(region), std::move(finalists)};
}

}  // namespace smemsim::advise
