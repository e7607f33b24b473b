#include "src/advise/region_search.h"

#include <set>

#include "src/advise/candidates.h"
#include "src/advise/consumers.h"
#include "src/advise/map_search.h"
#include "src/advise/uses.h"

namespace smemsim::advise {
namespace {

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

bool changes_only_pitches(const std::vector<SearchedRegion>& regions) {
  return std::ranges::all_of(regions, [](const SearchedRegion& one) { return one.best().map.xors.empty(); });
}

}  // namespace

// A declaration serves all uses at once, so it is given up only for fewer wavefronts.
std::vector<SearchedRegion> RegionSearch::search(const Region& region, const Profile& profile,
                                                 Cuts cuts) const {
  std::vector<SearchedRegion> together = search_one_use(region, cuts);
  const auto standing = standing_of(together);
  const auto [excess, effort, changed] = standing;
  if (excess == 0 && effort <= Effort::kDeclaration) return together;
  std::vector<SearchedRegion> apart;
  for (const Region& use : uses_of(region, profile))
    std::ranges::move(search_one_use(use, cuts), std::back_inserter(apart));
  if (apart.empty()) return together;
  if (const std::uint64_t left = std::get<0>(standing_of(apart)); left != excess)
    return left < excess ? apart : together;
  const bool is_simpler = changed != 0 && (standing_of(apart) <= standing || changes_only_pitches(apart));
  return is_simpler && region.declared_row_bytes() == 0 ? apart : together;
}

std::vector<SearchedRegion> RegionSearch::search_one_use(const Region& region, Cuts cuts) const {
  std::vector<SearchedRegion> whole{search_whole(region)};
  const auto [excess, effort, changed] = standing_of(whole);
  if ((excess == 0 && effort <= Effort::kOneStep) || region.declared_row_bytes() != 0 ||
      cuts == Cuts::kUses || region.consumer() == Consumer::kUnseen)
    return whole;
  const std::vector<Region> tiles = likely_tiles(region);
  if (tiles.size() == 1) return whole;
  return std::min(whole, search_tiles(tiles),
                  [](const auto& left, const auto& right) { return standing_of(left) < standing_of(right); });
}

/// Of two modes, the one that is more trouble has to leave fewer wavefronts.
SearchedRegion RegionSearch::search_modes(Region region) const {
  region.modes = mode_changes(region);
  Scorer scorer(chip_, weighted_by_count(region.patterns));
  std::uint64_t least = UINT64_MAX;
  std::vector<Finalist> found;
  for (const ModeChange& change : region.modes) {
    const std::uint64_t excess = scorer.excess(change.map);
    if (excess >= least || !is_allowed(region, change.map, spare_bytes_)) continue;
    least = excess;
    found.push_back({change.map});
  }
  return ranked(std::move(region), found);
}

// The search sees a sample. Patterns that prove it too hopeful join the sample for another round.
SearchedRegion RegionSearch::search_whole(const Region& region) const {
  if (Scorer(chip_, weighted_by_count(region.patterns)).excess_within(0, {})) return {region, {Finalist{}}};
  const Consumer consumer = region.consumer();
  if (consumer == Consumer::kDescriptor) return search_modes(region);
  if (consumer != Consumer::kWarps) {
    const std::optional<Finalist> pitch = best_pitch(region, wmma_pitch(region));
    return ranked(region, pitch ? std::vector{*pitch} : std::vector<Finalist>());
  }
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

std::optional<Finalist> RegionSearch::best_pitch(const Region& region, std::uint32_t row_bytes,
                                                 bool may_shrink) const {
  if (row_bytes == 0 || region.patterns.empty()) return std::nullopt;
  Scorer scorer(chip_, weighted_by_count(region.patterns));
  Finalist best{{}, scorer.excess({})};
  std::vector<AddressMap> maps;
  for (const Address origin :
       region.declared_row_bytes() != 0 ? std::vector{region.begin} : likely_origins(region, chip_.banks)) {
    for (const Padding& padding : pitches(region, origin, row_bytes, chip_.banks)) {
      if (may_shrink || padding.bytes > 0) maps.push_back({origin, padding});
    }
  }
  std::ranges::stable_sort(maps, {}, [](const AddressMap& map) { return map.padding.bytes; });
  for (const AddressMap& map : maps) {
    if (best.excess == 0) break;
    const std::optional<std::uint64_t> excess = scorer.excess_within(best.excess - 1, map);
    if (excess && is_allowed(region, map, spare_bytes_)) best = {map, *excess};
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
    SearchedRegion together = both.consumer() == Consumer::kDescriptor ? search_modes(std::move(both))
                                                                       : ranked(std::move(both), maps);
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
    if (unchanged.excess == 0 || found.map.is_identity() || !is_allowed(region, found.map, spare_bytes_))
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
