#include "src/advise/advice.h"

#include <map>

#include "src/advise/scorer.h"
#include "src/frontend/common/notes.h"
#include "src/sim/simulate.h"

namespace smemsim::advise {
namespace {

void simulate_choice(const Config& config, const Profile& profile, Choice& choice) {
  const std::vector<LaunchLayout> launches(profile.excerpt.launches.size(),
                                           {&choice.layout, choice.shared_bytes, profile.reserved_bytes});
  const std::unique_ptr<Input> input = laid_out(profile.replay(), launches);
  const Totals totals = simulate(chip_for(config, choice), *input, {.most_sites = 0}).totals;
  if (totals.instructions == profile.accesses && totals.wavefronts != choice.wavefronts) {
    throw std::logic_error("the simulation does not confirm the wavefronts of a layout");
  }
  choice.cycles = totals.cycles;
}

void find_unavoidable(KernelAdvice& advice) {
  std::map<std::size_t, std::uint64_t> by_place;
  for (const Pattern& pattern : advice.profile->patterns) {
    const std::uint64_t conflicts = pattern.count * pattern.floor.bank_conflicts;
    if (conflicts != 0) by_place[pattern.place] += conflicts;
    advice.unavoidable_conflicts += conflicts;
  }
  const auto worst = std::ranges::max_element(by_place, {}, [](const auto& entry) { return entry.second; });
  if (worst != by_place.end()) advice.unavoidable_at = advice.profile->places[worst->first].where;
}

/// Why the best choice leaves conflicts.
void find_limits(const Parameters& chip, KernelAdvice& advice) {
  const auto check = [&](const Region& region, const AddressMap& map) {
    std::vector<std::string>& names = advice.partly_used_arrays;
    const bool is_limited = region.consumer() != Consumer::kWarps;
    const bool is_partly_used = region.widest_access < region.whole_element_bytes() &&
                                std::ranges::count(names, region.array.name) == 0;
    if ((!is_limited && !is_partly_used) || Scorer(chip, weighted_by_count(region.patterns)).excess(map) == 0)
      return;
    is_limited ? advice.limited_regions.push_back(region) : names.push_back(region.array.name);
  };
  if (advice.choices.empty()) {
    for (const Region& region : regions_of(*advice.profile)) {
      // An mbarrier holds only its own part of a buffer.
      for (const Region& part :
           region.consumer() == Consumer::kFixed ? likely_tiles(region) : std::vector{region})
        check(part, {});
    }
  } else if (!advice.choices.front().bank_mode) {
    for (const PlacedRegion& placed : advice.choices.front().layout.regions())
      check(*placed.region, placed.map);
  }
}

KernelAdvice advise_kernel(const Config& config, const std::shared_ptr<const Profile>& profile) {
  KernelAdvice advice{profile, current_choice(config.parameters(), *profile)};
  simulate_choice(config, *profile, advice.current);
  advice.conflict_free_cycles = advice.current.cycles;
  if (advice.current.bank_conflicts == 0) return advice;

  advice.conflict_free_cycles = simulate_without_conflicts(config, *profile->replay());
  find_unavoidable(advice);
  advice.choices = best_choices(config.parameters(), *profile, advice.current);
  find_limits(config.parameters(), advice);
  for (Choice& choice : advice.choices) simulate_choice(config, *profile, choice);
  return advice;
}

}  // namespace

bool KernelAdvice::is_complete() const { return are_complete(profile->notes); }

std::vector<Note> KernelAdvice::notes() const {
  std::vector<Note> all = profile->notes;
  merge_notes(all, estimate_notes);
  return all;
}

bool Advice::is_complete() const { return std::ranges::all_of(kernels, &KernelAdvice::is_complete); }

std::vector<const KernelAdvice*> Advice::ranked() const {
  std::vector<const KernelAdvice*> all;
  all.reserve(kernels.size());
  for (const KernelAdvice& kernel : kernels) all.push_back(&kernel);
  std::ranges::stable_sort(all, {}, &KernelAdvice::rank);
  return all;
}

Verdict KernelAdvice::verdict() const {
  if (current.bank_conflicts == 0) return is_complete() ? Verdict::kClean : Verdict::kIncomplete;
  if (!choices.empty()) return choices.front().bank_conflicts == 0 ? Verdict::kFixable : Verdict::kReducible;
  return current.bank_conflicts <= unavoidable_conflicts ? Verdict::kUnavoidable : Verdict::kNoneFound;
}

const Choice& KernelAdvice::best_layout() const {
  const auto best = std::ranges::find_if(choices, [](const Choice& choice) { return !choice.bank_mode; });
  return best == choices.end() ? current : *best;
}

Advice advise(const Config& config, Input& input, const Options& options) {
  Advice advice{config.parameters(), {}};
  advice.changes = config.changes();
  for (const auto& profile : read_profiles(advice.chip, input, options.simulated_accesses,
                                           options.dynamic_bytes, options.on_progress)) {
    advice.kernels.push_back(advise_kernel(config, profile));
  }
  return advice;
}

std::unique_ptr<Input> with_best_layouts(std::unique_ptr<Input> input, const Advice& advice) {
  std::vector<LaunchLayout> launches;
  for (const KernelAdvice& kernel : advice.kernels) {
    const Choice& choice = kernel.best_layout();
    for (const std::size_t position : kernel.profile->launches) {
      launches.resize(std::max(launches.size(), position + 1));
      launches[position] = {&choice.layout, choice.shared_bytes, kernel.profile->reserved_bytes};
    }
  }
  return laid_out(std::move(input), std::move(launches));
}

Config chip_for(const Config& config, const Choice& choice) {
  std::vector<Override> settings;
  if (choice.bank_mode) settings.push_back(bank_mode_setting(*choice.bank_mode));
  return config.with(settings);
}

Override bank_mode_setting(unsigned interleave_bytes) {
  return {"banks.interleave_bytes", std::to_string(interleave_bytes)};
}

}  // namespace smemsim::advise
