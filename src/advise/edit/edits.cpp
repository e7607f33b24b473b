#include "src/advise/edit/edits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "src/advise/edit/proposals.h"
#include "src/advise/edit/trial.h"
#include "src/frontend/common/code_words.h"
#include "src/frontend/common/kernel_name.h"
#include "src/support/text.h"

namespace smemsim::advise {
namespace {

/// The kernel as it is takes up to two more, if it is a template that the file does not instantiate.
constexpr std::size_t kMostTrials = 6;

double time_of(const Choice& choice) {
  return static_cast<double>(choice.estimate ? choice.estimate->cycles : choice.cycles);
}

/// Without an estimate, the time is that of the blocks that ran alone. A few cycles of that hide in the
/// latency of one load, while wavefronts count on a full SM.
bool is_clearly_slower(const Choice& choice, const Choice& other, double ratio) {
  constexpr double kFewCycles = 16;
  return time_of(choice) >= time_of(other) * ratio && time_of(choice) > time_of(other) + kFewCycles;
}

/// Empty if the choice gains.
std::string lack_of_gain(const Choice& current, const Choice& choice) {
  const double ratio = time_of(choice) / time_of(current);
  if (is_clearly_slower(choice, current, choice.estimate ? kClearDifference : 1)) {
    return fmt::format("it makes {} {:.0f}% slower", choice.estimate ? "the launch" : "the blocks that ran",
                       std::ceil(100 * (ratio - 1)));
  }
  if (choice.wavefronts >= current.wavefronts)
    return fmt::format("once compiled, it has {}", counted(choice.wavefronts, "wavefront"));
  if (ratio * kClearDifference <= 1) return {};
  if (choice.estimate) return "it makes the launch no faster";
  const bool saves_many = choice.wavefronts * 4 <= current.wavefronts * 3;
  return saves_many ? "" : "it saves few wavefronts, and makes the blocks that ran no faster";
}

/// An edit resizes only the launches of its own kernel's name. Empty if no other needs that.
std::string harm_to_others(const Edit& edit, const std::string& kernel) {
  const auto other = std::ranges::find_if(edit.other_kernels, [&](const std::string& name) {
    return plain_kernel_name(name) != plain_kernel_name(kernel);
  });
  if (edit.added_dynamic_bytes == 0 || other == edit.other_kernels.end()) return {};
  return "it also changes " + printable(plain_kernel_name(*other)) +
         ", whose launch would lack dynamic shared memory";
}

/// Of those that are about as fast as the fastest, the simplest goes first; without an estimate, the one with
/// the fewest wavefronts.
void rank(std::vector<Choice>& choices) {
  for (auto first = choices.begin(); first != choices.end(); ++first) {
    const Choice& fastest = *std::ranges::min_element(first, choices.end(), {}, time_of);
    std::iter_swap(first, std::ranges::min_element(first, choices.end(), {}, [&](const Choice& choice) {
                     return std::tuple(is_clearly_slower(choice, fastest, kClearDifference),
                                       choice.estimate ? 0 : choice.wavefronts, choice.edit->needs_opt_in,
                                       choice.edit->form, choice.wavefronts,
                                       -static_cast<int>(choice.resident_blocks), time_of(choice),
                                       choice.shared_bytes);
                   }));
  }
}

/// Whether an access is wider than the elements of its array, as one that the assembler has joined.
bool may_have_joins(const Profile& profile) {
  return std::ranges::any_of(regions_of(profile), [](const Region& region) {
    return region.widest_access > std::max(region.array.element_bytes, kWordBytes);
  });
}

class Prover {
 public:
  Prover(const TrialRunner& runner, const Options& options, KernelAdvice& advice)
      : runner_(runner), options_(options), advice_(advice) {}

  void prove(const Parameters& chip) {
    const Profile& profile = *advice_.profile;
    const std::shared_ptr<const Profile> written =
        may_have_joins(profile) ? runner_.profile_as_written() : nullptr;
    Proposals proposals = propose_edits(chip, profile, written.get());
    advice_.obstacles = std::move(proposals.obstacles);
    const std::span<Proposal> allowed =
        std::span(proposals.all).first(std::min(proposals.all.size(), kMostTrials));
    const std::size_t first_round = std::ranges::count(allowed, false, &Proposal::is_spare);
    if (!run_round(allowed.first(first_round))) return;
    if (leaves_something() && !run_round(allowed.subspan(first_round))) return;
    if (proven_.empty() && advice_.dropped.empty()) return;

    rank(proven_);
    proven_.resize(std::min(proven_.size(), kMostChoices));
    for (Choice& snippet : advice_.choices) {
      if (proven_.size() < kMostChoices && is_beyond_edits(snippet)) proven_.push_back(std::move(snippet));
    }
    advice_.choices = std::move(proven_);
  }

 private:
  /// False if nothing can be proven.
  bool run_round(std::span<Proposal> proposals) {
    if (proposals.empty()) return true;
    std::vector<const SourceEdit*> edits;
    for (const Proposal& proposal : proposals) edits.push_back(&proposal.edit);
    if (!original_) edits.push_back(nullptr);
    std::vector<Trial> trials = runner_.run(edits, [&](std::size_t ended) {
      if (options_.on_trials)
        options_.on_trials(*advice_.profile, std::min(ended, proposals.size()), proposals.size());
    });
    if (!original_ && !trials.back().failure.empty()) {
      advice_.obstacles = {"No edit can be checked on the kernel's PTX, since " + trials.back().failure +
                           '.'};
      return false;
    }
    if (!original_) original_ = std::move(trials.back().behaviour);
    for (std::size_t index = 0; index < proposals.size(); ++index)
      judge(proposals[index], trials[index], *original_);
    return true;
  }

  void judge(Proposal& proposal, Trial& trial, const Behaviour& original) {
    Choice choice = std::move(proposal.choice);
    const std::uint32_t asked = advice_.profile->shared_bytes - advice_.profile->reserved_bytes;
    const bool needs_opt_in =
        asked <= kMostStaticBytes && asked + proposal.edit.added_dynamic_bytes > kMostStaticBytes;
    Edit edit{std::move(proposal.edit),
              proposal.profile,
              trial.failure,
              trial.registers,
              original.blocks,
              needs_opt_in,
              std::move(trial.other_kernels)};
    if (const std::string change = edit.failure.empty() ? difference(original, trial.behaviour) : "";
        !change.empty())
      edit.failure = "it changes the kernel's behaviour: " + change;
    if (edit.failure.empty()) edit.failure = harm_to_others(edit, advice_.profile->kernel.name);
    choice.is_compiled = edit.failure.empty();
    if (choice.is_compiled) {
      choice.wavefronts = trial.wavefronts;
      choice.bank_conflicts = trial.bank_conflicts;
      choice.cycles = trial.cycles;
      choice.shared_bytes = trial.shared_bytes;
      choice.resident_blocks = trial.resident_blocks;
      choice.estimate = trial.estimate;
      edit.failure = lack_of_gain(advice_.current, choice);
    }
    choice.edit = std::make_shared<const Edit>(std::move(edit));
    (choice.edit->failure.empty() ? proven_ : advice_.dropped).push_back(std::move(choice));
  }

  bool leaves_something() const {
    const std::optional<Estimate>& now = advice_.current.estimate;
    return std::ranges::none_of(proven_, [&](const Choice& choice) {
      return now ? time_of(choice) < static_cast<double>(now->conflict_free_cycles) * kClearDifference
                 : choice.bank_conflicts <= advice_.unavoidable_conflicts;
    });
  }

  /// Whether a snippet does better than the edits, by changing what none of those that were tried has.
  bool is_beyond_edits(const Choice& snippet) const {
    const auto was_tried = [&](const PlacedRegion& placed) {
      const auto changes_it = [&](const Choice& choice) {
        return std::ranges::any_of(choice.layout.regions(), [&](const PlacedRegion& edited) {
          return !edited.map.is_identity() && edited.region->begin < placed.region->end &&
                 placed.region->begin < edited.region->end;
        });
      };
      return placed.map.is_identity() || std::ranges::any_of(proven_, changes_it) ||
             std::ranges::any_of(advice_.dropped, changes_it);
    };
    return (proven_.empty() || snippet.wavefronts < proven_.front().wavefronts) &&
           (snippet.bank_mode || !std::ranges::all_of(snippet.layout.regions(), was_tried));
  }

  const TrialRunner& runner_;
  const Options& options_;
  KernelAdvice& advice_;
  std::optional<Behaviour> original_;
  std::vector<Choice> proven_;
};

}  // namespace

void try_edits(const Config& config, const std::string& path, const InputOptions& input,
               const Options& options, Advice& advice) {
  for (KernelAdvice& kernel : advice.kernels) {
    if (!kernel.profile->kernel.source || kernel.current.bank_conflicts <= kernel.unavoidable_conflicts)
      continue;
    if (kernel.conflicts_cost_nothing()) {
      kernel.choices.clear();
    } else if (kernel.is_featured) {
      Prover(TrialRunner(config, path, input, options, kernel), options, kernel).prove(config.parameters());
    }
  }
}

// Two edits were each proven alone, so they go together only where they change different kernels.
Patch patch_of(const Advice& advice) {
  Patch patch;
  Rewrite all;
  std::set<std::string> changed;
  for (const KernelAdvice& kernel : advice.kernels) {
    if (kernel.choices.empty() || !kernel.choices.front().edit) continue;
    const Edit& edit = *kernel.choices.front().edit;
    const std::string& file = kernel.profile->kernel.source->file;
    std::set<std::string> names{file + demangled_kernel_name(kernel.profile->kernel.name)};
    for (const std::string& other : edit.other_kernels) names.insert(file + other);
    const bool is_apart =
        std::ranges::none_of(names, [&](const std::string& name) { return changed.contains(name); });
    const bool is_same = std::ranges::any_of(patch.kernels, [&](const KernelAdvice* other) {
      return other->choices.front().edit->rewrite == edit.rewrite;
    });
    const bool joins = is_same || (is_apart && all.merge(edit.rewrite));
    (joins ? patch.kernels : patch.left_out).push_back(&kernel);
    if (joins) changed.merge(names);
  }
  patch.diff = all.diff(Patch::kContextLines);
  return patch;
}

}  // namespace smemsim::advise
