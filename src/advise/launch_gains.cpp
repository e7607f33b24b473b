#include "src/advise/launch_gains.h"

#include <map>

namespace smemsim::advise {
namespace {

/// Fewer resident blocks are a cause for a slower launch, so a smaller loss than kClearDifference counts.
constexpr double kLossWithFewerBlocks = 1.005;

/// The kernels to estimate, by the position of a launch in the input.
using Launches = std::map<std::size_t, KernelAdvice*>;

/// Calls `visit(kernel, launch, position)` for each of the launches, and passes over the others.
template <class Visit>
void for_each_launch(Input& input, const Launches& launches, const Visit& visit) {
  for (std::size_t position = 0; position <= launches.rbegin()->first; ++position) {
    const auto wanted = launches.find(position);
    Kernel* const launch = wanted == launches.end() ? nullptr : input.next_kernel();
    if (wanted == launches.end() ? !input.skip_kernel() : launch == nullptr)
      throw InputError("the input has changed while it was being read");
    if (launch != nullptr) visit(*wanted->second, *launch, position);
  }
}

void estimate_as_they_are(const Config& config, Input& input, const Launches& launches, EstimateWish wish) {
  for_each_launch(input, launches, [&](KernelAdvice& kernel, Kernel& launch, std::size_t position) {
    const ListedLaunch listed = launch.info().listed;
    // A launch file's launch that cannot run does not cost the others their advice.
    const bool is_one_of_many = !listed.name.empty() && launch.info().grid && launches.size() > 1;
    std::vector<Note> notes;
    const std::optional<Estimate> estimate =
        estimate_as_wished(config, launch, is_one_of_many ? EstimateWish::kIfKnown : wish, notes);
    if (position == kernel.profile->launches.front()) {
      kernel.current.estimate = estimate;
      kernel.estimate_notes = std::move(notes);
    }
    if (!estimate || listed.name.empty()) return;
    const double microseconds = estimate->microseconds * static_cast<double>(listed.repeat);
    const double kept = static_cast<double>(estimate->conflict_free_cycles) /
                        static_cast<double>(std::max<Cycle>(estimate->cycles, 1));
    kernel.total_time.microseconds += microseconds;
    kernel.total_time.lost_microseconds += microseconds * (1 - kept);
    ++kernel.total_time.launches;
  });
}

void estimate_choices(const Config& config, std::unique_ptr<Input> input, const Launches& launches,
                      std::size_t index) {
  const Layout unchanged;
  std::vector<LaunchLayout> layouts(launches.rbegin()->first + 1, {&unchanged});
  for (const auto& [position, kernel] : launches) {
    const Choice& choice = kernel->choices[index];
    layouts[position] = {&choice.layout, choice.shared_bytes, kernel->profile->reserved_bytes};
  }
  input = laid_out(std::move(input), layouts);
  for_each_launch(*input, launches, [&](KernelAdvice& kernel, Kernel& launch, std::size_t /*position*/) {
    Choice& choice = kernel.choices[index];
    std::vector<Note> notes;
    const EstimateWish wish = launch.info().grid ? EstimateWish::kIfKnown : EstimateWish::kAsked;
    choice.estimate = estimate_as_wished(chip_for(config, choice), launch, wish, notes);
    if (!choice.estimate) std::ranges::move(notes, std::back_inserter(kernel.estimate_notes));
  });
}

void rank_by_estimates(KernelAdvice& kernel) {
  const auto time_of = [&](const Choice& choice) {
    return static_cast<double>((choice.estimate ? choice : kernel.current).estimate.value().cycles);
  };
  std::vector<Choice>& choices = kernel.choices;
  kernel.slower_choices = std::erase_if(choices, [&](const Choice& choice) {
    const bool loses_blocks =
        choice.estimate && choice.estimate->resident_blocks < kernel.current.estimate->resident_blocks;
    return time_of(choice) >=
           time_of(kernel.current) * (loses_blocks ? kLossWithFewerBlocks : kClearDifference);
  });
  for (auto next = choices.begin(); next != choices.end(); ++next) {
    const double least = time_of(*std::ranges::min_element(next, choices.end(), {}, time_of));
    const auto as_good = std::find_if(next, choices.end(), [&](const Choice& choice) {
      return time_of(choice) <= least * kClearDifference;
    });
    std::rotate(next, as_good, as_good + 1);
  }
}

}  // namespace

void add_estimates(const Config& config, const std::function<std::unique_ptr<Input>()>& open,
                   EstimateWish wish, Advice& advice) {
  advice.board = board_of(config);
  Launches launches;
  for (KernelAdvice& kernel : advice.kernels) {
    const Profile& profile = *kernel.profile;
    if (wish != EstimateWish::kAsked && (!profile.kernel.grid || kernel.current.bank_conflicts == 0))
      continue;
    for (const std::size_t position : profile.launches) {
      launches[position] = &kernel;
      if (profile.kernel.listed.name.empty()) break;
    }
  }
  if (launches.empty()) return;
  estimate_as_they_are(config, *open(), launches, wish);
  for (std::size_t index = 0;; ++index) {
    std::erase_if(launches, [&](const auto& launch) {
      const KernelAdvice& kernel = *launch.second;
      return launch.first != kernel.profile->launches.front() || !kernel.current.estimate ||
             kernel.choices.size() == index;
    });
    if (launches.empty()) break;
    estimate_choices(config, open(), launches, index);
  }
  for (KernelAdvice& kernel : advice.kernels) {
    if (kernel.current.estimate) rank_by_estimates(kernel);
  }
}

void rank_kernels(Advice& advice, std::size_t most_featured) {
  if (advice.kernels.size() < 2 || advice.kernels.front().profile->kernel.listed.name.empty()) return;
  std::vector<KernelAdvice*> ranked;
  ranked.reserve(advice.kernels.size());
  for (KernelAdvice& kernel : advice.kernels) ranked.push_back(&kernel);
  std::ranges::stable_sort(ranked, std::greater(), [](const KernelAdvice* kernel) {
    return std::pair(kernel->total_time.lost_microseconds, kernel->conflicts_of_all_blocks());
  });
  std::size_t rank = 0;
  std::size_t featured = 0;
  for (KernelAdvice* const kernel : ranked) {
    kernel->rank = ++rank;
    const bool may_gain = !kernel->choices.empty() && !kernel->conflicts_cost_nothing();
    kernel->is_featured = ranked.size() <= most_featured || (may_gain && featured++ < most_featured);
  }
}

}  // namespace smemsim::advise
