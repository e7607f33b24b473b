#include "src/advise/choices.h"

#include <map>
#include <numeric>
#include <set>

#include "models/scheduler/residency.h"
#include "src/advise/region_search.h"
#include "src/frontend/common/code_words.h"

namespace smemsim::advise {
namespace {

/// A region that moves by a multiple of the widest access keeps every alignment.
constexpr unsigned kAlignment = kMaxLaneWords * kWordBytes;

Choice priced(const Parameters& chip, const Profile& profile, Layout layout) {
  Choice choice{.layout = std::move(layout)};
  AccessCounter counter(chip);
  Instruction instruction;
  const auto add = [&](const Pattern& pattern, PlaceKey place, std::uint64_t count) {
    pattern.copy_to(instruction);
    choice.layout.apply(instruction, place);
    const AccessCost cost = counter.cost(instruction);
    choice.wavefronts += count * cost.wavefronts;
    choice.bank_conflicts += count * cost.bank_conflicts;
  };
  if (choice.layout.tells_uses_apart()) {
    std::vector<PlaceKey> keys;
    std::ranges::transform(profile.places, std::back_inserter(keys), key_of);
    for (const Pattern& pattern : profile.patterns) {
      for (const auto [place, count] : pattern.shares) add(pattern, keys[place], count);
    }
  } else {
    for (const Pattern& pattern : profile.patterns) add(pattern, 0, pattern.count);
  }
  choice.shared_bytes = profile.shared_bytes + choice.layout.extra_bytes();
  choice.resident_blocks =
      resident_blocks(chip, {.warps = profile.warps,
                             .shared_bytes = choice.shared_bytes - profile.reserved_bytes,
                             .barriers = profile.barriers,
                             .registers = profile.registers});
  return choice;
}

/// The fewest wavefronts, then the most resident blocks, then the simplest, then the smallest.
auto rank_of(const Choice& choice) {
  Effort effort = Effort::kNone;
  for (const PlacedRegion& placed : choice.layout.regions())
    effort = std::max(effort, effort_of(*placed.region, placed.map));
  return std::tuple(choice.wavefronts, -static_cast<int>(choice.resident_blocks), effort,
                    choice.shared_bytes);
}

/// Where the static memory ends, and how much more of it there may be. Without the code's word, it is all
/// arrays that have a size of their own. More than the limit shows that the limit does not apply.
std::pair<Address, std::uint32_t> static_room(const Profile& profile, const std::vector<Region>& regions) {
  Address end = profile.reserved_bytes + profile.kernel.static_bytes.value_or(0);
  for (const Region& region : regions) {
    if (!profile.kernel.static_bytes && !region.is_dynamic && !region.array.name.empty())
      end = std::max(end, region.end);
  }
  const std::uint32_t bytes = end - profile.reserved_bytes;
  if (bytes == 0 || bytes > kMostStaticBytes) return {};
  return {end, kMostStaticBytes - bytes};
}

/// The changed regions whose tensor map another region would need in another mode. Copies of one line of
/// code with boxes of one shape are taken to go through one map.
std::vector<std::size_t> with_torn_tensor_map(const Profile& profile,
                                              const std::vector<PlacedRegion>& regions) {
  struct Wishes {
    std::set<std::pair<Word, Word>> modes;  ///< a swizzle, and the rows of a cut box
    std::vector<std::size_t> changed;
  };
  std::map<std::tuple<PlaceKey, Word, Word>, Wishes> by_map;
  for (std::size_t index = 0; index < regions.size(); ++index) {
    const Region& region = *regions[index].region;
    const ModeChange* const change = region.mode_of(regions[index].map);
    for (const EngineOperand& box : region.engine_parts) {
      if (box.kind != EngineOperand::Kind::kBox) continue;
      Site site = profile.places[box.place];
      site.array.clear();
      Wishes& wishes = by_map[{key_of(site), box.row, box.swizzle}];
      wishes.modes.insert(change == nullptr ? std::pair(box.swizzle, 0U)
                                            : std::pair(change->swizzle, change->rows));
      if (change != nullptr) wishes.changed.push_back(index);
    }
  }
  for (const auto& [map, wishes] : by_map) {
    if (wishes.modes.size() > 1) return wishes.changed;
  }
  return {};
}

std::vector<Choice> ranked_layouts(const Parameters& chip, const Profile& profile, const Choice& current) {
  if (current.bank_conflicts == 0) return {};
  std::vector<Choice> choices = Planner(chip, profile).choices();
  std::erase_if(choices, [&](const Choice& choice) { return choice.wavefronts >= current.wavefronts; });
  std::ranges::stable_sort(choices, {}, rank_of);
  return choices;
}

/// Banks wider than a word take consecutive words either one each, or as many as they hold.
/// Returns the other mode alone if that helps, and with a layout if that beats everything else.
std::vector<Choice> in_other_bank_mode(Parameters chip, const Profile& profile, const Choice& current,
                                       std::uint64_t best_wavefronts) {
  BankParameters& banks = chip.banks;
  // The masks of a hash are written for one mode.
  if (banks.width_bytes == kWordBytes || banks.hash.kind == IndexHash::Kind::kMatrix) return {};
  banks.interleave_bytes = banks.interleave() == banks.width_bytes ? kWordBytes : banks.width_bytes;
  const Choice alone = current_choice(chip, profile);
  std::vector<Choice> choices;
  if (alone.wavefronts < current.wavefronts) choices.push_back(alone);
  const std::vector<Choice> layouts = ranked_layouts(chip, profile, alone);
  if (!layouts.empty() && layouts.front().wavefronts < best_wavefronts) choices.push_back(layouts.front());
  for (Choice& choice : choices) choice.bank_mode = banks.interleave_bytes;
  return choices;
}

}  // namespace

Planner::Planner(const Parameters& chip, const Profile& profile, Cuts cuts)
    : chip_(chip),
      profile_(profile),
      spare_bytes_(chip.sm.block_shared_bytes + profile.reserved_bytes - profile.shared_bytes) {
  const std::vector<Region> regions = regions_of(profile);
  std::tie(static_end_, spare_static_bytes_) = static_room(profile, regions);
  for (const Region& region : regions) {
    for (SearchedRegion& searched :
         RegionSearch(chip, spare_bytes_for(region)).search(region, profile, cuts)) {
      regions_.push_back(
          {std::make_shared<const Region>(std::move(searched.region)), std::move(searched.finalists)});
    }
  }
}

std::optional<Finalist> Planner::best_pitch(std::size_t region, std::uint32_t row_bytes,
                                            bool may_shrink) const {
  const Region& wanted = *regions_.at(region).region;
  return RegionSearch(chip_, spare_bytes_for(wanted)).best_pitch(wanted, row_bytes, may_shrink);
}

std::uint32_t Planner::spare_bytes_for(const Region& region) const {
  return region.begin < static_end_ ? std::min(spare_bytes_, spare_static_bytes_) : spare_bytes_;
}

// Each region was scored where it lay. A move by whole periods of the banks' mapping keeps that score on any
// chip, and a tighter one on most. Without a hash, the period is one row.
std::optional<Choice> Planner::choice_of(const std::vector<AddressMap>& maps) const {
  const std::vector<PlacedRegion> regions = under(maps);
  Layout tight(regions, kAlignment);
  if (!fits(tight)) return std::nullopt;
  Choice best = priced(chip_, profile_, std::move(tight));
  const unsigned period = std::max(BankMap(chip_.banks).traits().period_rows, 1U);
  for (unsigned rows = 1; rows <= period; rows *= 2) {
    Layout by_rows(regions, std::lcm(kAlignment, rows * chip_.banks.row_bytes()));
    if (by_rows == best.layout || !fits(by_rows)) continue;
    Choice loose = priced(chip_, profile_, std::move(by_rows));
    if (loose.wavefronts < best.wavefronts) best = std::move(loose);
  }
  return best;
}

std::vector<Choice> Planner::choices() const {
  using enum Family;
  const std::vector<std::vector<Family>> repertoires{
      {kPadding, kSwizzle, kXor, kPaddingAndXor}, {kPadding}, {kSwizzle}, {kSwizzle, kXor}};
  std::vector<Choice> result;
  std::vector<std::vector<AddressMap>> seen{std::vector<AddressMap>(regions_.size())};
  for (const std::vector<Family>& families : repertoires) {
    const std::vector<AddressMap> maps = best_within(families);
    if (std::ranges::find(seen, maps) != seen.end()) continue;
    seen.push_back(maps);
    if (std::optional<Choice> choice = choice_of(maps)) result.push_back(std::move(*choice));
  }
  return result;
}

std::vector<PlacedRegion> Planner::under(const std::vector<AddressMap>& maps) const {
  std::vector<PlacedRegion> placed;
  placed.reserve(regions_.size());
  for (const PlannedRegion& planned : regions_) placed.push_back({planned.region, maps.at(placed.size())});
  return placed;
}

bool Planner::fits(const Layout& layout) const {
  return layout.extra_bytes() <= spare_bytes_ && layout.extra_bytes_below(static_end_) <= spare_static_bytes_;
}

std::vector<AddressMap> Planner::best_within(const std::vector<Family>& families) const {
  std::vector<AddressMap> maps(regions_.size());
  for (std::size_t index = 0; index < maps.size(); ++index) {
    // The last finalist changes nothing, so it is left if no other will do.
    for (const Finalist& finalist : regions_[index].finalists) {
      maps[index] = finalist.map;
      const bool is_wanted = std::ranges::find(families, family_of(finalist.map)) != families.end();
      if (is_wanted && fits(Layout(under(maps), kAlignment))) break;
    }
  }
  for (std::vector<std::size_t> torn; !(torn = with_torn_tensor_map(profile_, under(maps))).empty();) {
    for (const std::size_t index : torn) maps[index] = {};
  }
  return maps;
}

Choice current_choice(const Parameters& chip, const Profile& profile) { return priced(chip, profile, {}); }

std::vector<Choice> best_choices(const Parameters& chip, const Profile& profile, const Choice& current) {
  std::vector<Choice> choices = ranked_layouts(chip, profile, current);
  const std::uint64_t best_wavefronts = (choices.empty() ? current : choices.front()).wavefronts;
  const std::vector<Choice> others = in_other_bank_mode(chip, profile, current, best_wavefronts);
  choices.insert(choices.end(), others.begin(), others.end());
  std::ranges::stable_sort(choices, {}, rank_of);
  if (choices.size() > kMostChoices) choices.resize(kMostChoices);
  return choices;
}

}  // namespace smemsim::advise
