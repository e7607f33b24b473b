#include "src/advise/report/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "src/advise/report/edit_wording.h"
#include "src/advise/report/snippet_wording.h"
#include "src/frontend/common/code_words.h"
#include "src/frontend/common/kernel_name.h"
#include "src/support/text.h"
#include "src/views/report/estimate_words.h"

namespace smemsim::advise {
namespace {

constexpr std::size_t kLongestList = 32;
constexpr std::size_t kMostLimitsNamed = 4;
/// A gain of less than one part in this many is what a search finds in random addresses too.
constexpr unsigned kSlightGain = 20;
constexpr unsigned kKeplerBankBytes = 8;

std::string extent_of(const Region& region) {
  const SharedArray& array = region.array;
  if (array.name.empty()) return fmt::format("bytes {}..{}", region.begin, region.end - 1);
  if (array.bytes == 0 || region.is_whole_array()) return array.name;
  if (const std::uint32_t unit = array.element_bytes;
      unit != 0 && region.begin >= array.offset && region.whole_element_bytes() == unit)
    return fmt::format("{}[{}..{}]", array.name, (region.begin - array.offset) / unit,
                       (region.end - 1 - array.offset) / unit);
  return fmt::format("bytes {}..{} ({})", region.begin, region.end - 1, array.name);
}

std::string verb_for(const PlacedRegion& placed) {
  constexpr std::array kVerbs{"keep", "pad", "swizzle", "XOR", "pad and XOR"};
  if (const ModeChange* const change = placed.region->mode_of(placed.map))
    return change->swizzle == 0 ? "no swizzle for" : fmt::format("{}B swizzle for", change->swizzle);
  const std::string verb = kVerbs.at(static_cast<std::size_t>(family_of(placed.map)));
  return placed.map.unpads() ? "un" + verb : verb;
}

Step step_for_bank_mode(unsigned interleave_bytes, const BankParameters& banks) {
  const Override setting = bank_mode_setting(interleave_bytes);
  Step step{fmt::format("Switch to the {}-byte bank mode.", interleave_bytes)};
  if (banks.width_bytes == kKeplerBankBytes) {
    step.code.emplace_back("CUDA",
                           fmt::format("cudaFuncSetSharedMemConfig(kernel, cudaSharedMemBankSize{}Byte);",
                                       interleave_bytes == kWordBytes ? "Four" : "Eight"));
  }
  step.code.emplace_back("smemsim", fmt::format("--set {}={}", setting.key, setting.value));
  return step;
}

std::string bank_mode_text(const KernelAdvice& advice) {
  return advice.best_layout().layout.changes_nothing()
             ? "A trace has no bank mode, and no layout helps in this mode, so --write leaves the addresses "
               "unchanged."
             : "A trace has no bank mode, so --write uses the best choice without one.";
}

/// A faster choice goes before one with fewer conflicts.
bool leaves_fewest(const KernelAdvice& advice) {
  return advice.slower_choices == 0 && advice.dropped.empty() &&
         std::ranges::min_element(advice.choices, {}, &Choice::bank_conflicts) == advice.choices.begin();
}

std::string verdict_text(const KernelAdvice& advice) {
  if (std::string text = verdict_on_edits(advice); !text.empty()) return text;
  if (advice.profile->accesses == 0) {
    if (!advice.is_complete()) return "None of its accesses was simulated.";
    return advice.profile->engine_operands.empty() ? "There are no shared-memory accesses."
                                                   : "Only copy engines or tensor cores reach its shared "
                                                     "memory, and no load or store of a warp does.";
  }
  const std::string conflicts = counted(advice.current.bank_conflicts, "bank conflict") +
                                (advice.is_complete() ? "" : " in the simulated part");
  switch (advice.verdict()) {
    case Verdict::kClean: return "The layout is already clean: there are no bank conflicts.";
    case Verdict::kIncomplete: return "The simulated part needs no change. The rest could not be judged.";
    case Verdict::kFixable: return "Choice 1 leaves none of the " + conflicts + '.';
    case Verdict::kReducible:
      return fmt::format("Choice 1 leaves {} of the {}{}.", grouped(advice.choices.front().bank_conflicts),
                         conflicts, leaves_fewest(advice) ? ", the fewest that the search found" : "");
    case Verdict::kUnavoidable: return "No layout can help with the " + conflicts + '.';
    case Verdict::kNoneFound: break;
  }
  if (advice.slower_choices != 0)
    return "Each layout that removes any of the " + conflicts +
           " makes the launch slower: leave it as it is.";
  if (!advice.limited_regions.empty())
    return "No layout that is allowed removes any of the " + conflicts + '.';
  return "No padding or XOR map that fits, and that keeps accesses and elements whole, removes any of the " +
         conflicts + '.';
}

void add_cycle_findings(const KernelAdvice& advice, std::vector<std::string>& findings) {
  if (advice.current.bank_conflicts == 0) return;
  if (advice.conflicts_are_free()) {
    findings.emplace_back("The conflicts cost no cycles in the blocks that ran, but may on a full SM.");
  } else if (!advice.choices.empty() && advice.choices.front().cycles >= advice.current.cycles) {
    findings.emplace_back("Choice 1 saves no cycles in the blocks that ran, but may on a full SM.");
  }
  if (!advice.choices.empty())
    findings.emplace_back(
        "Cycles are those of shared memory alone. For the gain of the whole launch, give its grid and "
        "--estimate.");
}

void add_launch_findings(const KernelAdvice& advice, const std::string& board,
                         std::vector<std::string>& findings) {
  const Estimate& now = *advice.current.estimate;
  findings.push_back(fmt::format("The {} launch takes an estimated {} ({}), limited by {}.",
                                 advice.profile->launches.size() > 1 ? "first" : "whole",
                                 duration_text(now.microseconds), board, spoken(now.limiter)));
  if (advice.choices.empty() || !advice.choices.front().estimate) {
    if (advice.current.bank_conflicts != 0)
      findings.back() +=
          " Without conflicts it would gain " + gain_text(now.cycles, now.conflict_free_cycles) + '.';
    return;
  }
  findings.back() +=
      " Choice 1 gains it " + gain_text(now.cycles, advice.choices.front().estimate->cycles) + '.';
  if (!advice.choices.front().is_compiled)
    findings.back() += " That leaves out any instructions that a new index needs.";
  if (advice.slower_choices != 0)
    findings.back() +=
        fmt::format(" Not shown: {} that would make it slower.", counted(advice.slower_choices, "layout"));
}

/// Empty if every choice is an edit.
std::string snippets_text(const KernelAdvice& advice) {
  std::vector<std::size_t> numbers;
  for (std::size_t index = 0; index < advice.choices.size(); ++index) {
    if (!advice.choices[index].is_compiled) numbers.push_back(index + 1);
  }
  if (numbers.empty()) return {};
  const std::string which =
      numbers.size() == advice.choices.size()
          ? ""
          : fmt::format(" ({} {})", numbers.size() == 1 ? "choice" : "choices", fmt::join(numbers, " and "));
  return fmt::format(
      "Not compiled{}: the figures are those of the same accesses at new addresses.{}", which,
      advice.profile->kernel.code.kind == KernelCode::Kind::kNone
          ? ""
          : " Run the changed kernel again, since the compiler may then join other accesses or "
            "need more registers.");
}

std::string gain_cell(const KernelAdvice& advice) {
  if (advice.profile->accesses == 0) return "not simulated";
  if (advice.conflicts_cost_nothing()) return "leave it";
  if (!advice.choices.empty()) return shortened(summary_of(advice.choices.front()), kLongestList);
  if (advice.verdict() == Verdict::kUnavoidable) return "none can help";
  return advice.slower_choices != 0 || !advice.dropped.empty() ? "none gains" : "none found";
}

}  // namespace

std::pair<std::string, std::string> launch_cells(const KernelAdvice& advice, const Choice& choice) {
  if (!choice.estimate) return {};
  return {duration_text(choice.estimate->microseconds),
          fmt::format("{:.2f}", speed_up(advice.current.estimate.value().cycles, choice.estimate->cycles))};
}

std::string name_of(const Region& region) {
  if (region.use == 0) return extent_of(region);
  const ByteRange whole = region.use_sites->range;
  const bool is_whole = region.begin == whole.from && region.end == whole.to && !region.array.name.empty();
  return fmt::format("use {} of {}", region.use, is_whole ? region.array.name : extent_of(region));
}

std::string name_of(const Profile& profile) {
  constexpr std::size_t kLongestName = 100;
  return profile.kernel.name.empty() ? std::to_string(profile.launches.front() + 1)
                                     : shortened(short_kernel_name(profile.kernel.name), kLongestName);
}

std::string summary_of(const Choice& choice) {
  std::map<std::pair<Family, std::string>, std::vector<std::string>> changed;
  for (const PlacedRegion& placed : choice.layout.regions()) {
    if (!placed.map.is_identity())
      changed[{family_of(placed.map), verb_for(placed)}].push_back(name_of(*placed.region));
  }
  std::vector<std::string> parts;
  for (const auto& [kind, names] : changed) {
    const std::string listed = fmt::format("{}", fmt::join(names, " and "));
    const bool is_short = names.size() == 1 || listed.size() <= kLongestList;
    parts.push_back(kind.second + ' ' + (is_short ? listed : counted(names.size(), "region")));
  }
  if (choice.bank_mode) parts.push_back(fmt::format("{}-byte bank mode", *choice.bank_mode));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> findings_of(const KernelAdvice& advice, const std::string& board) {
  std::vector<std::string> findings{verdict_text(advice)};
  if (!advice.is_complete() && !advice.choices.empty())
    findings.emplace_back("What was left out may have other conflicts under a new layout.");
  for (const Region& region :
       std::span(advice.limited_regions).first(std::min(advice.limited_regions.size(), kMostLimitsNamed)))
    findings.push_back(limit_on(region));
  if (advice.unavoidable_conflicts != 0) {
    findings.push_back(fmt::format(
        "{} of them are lanes that take turns at one address, as atomics do, most at {}. Combine such lanes' "
        "values first, or give them separate copies.",
        grouped(advice.unavoidable_conflicts), to_string(advice.unavoidable_at)));
  }
  const Choice& best = advice.choices.empty() ? advice.current : advice.choices.front();
  const std::uint64_t gain = advice.current.wavefronts - best.wavefronts;
  if (advice.verdict() == Verdict::kReducible && gain * kSlightGain < advice.current.wavefronts) {
    findings.emplace_back(
        "The gain is slight. If the addresses depend on data, it may not hold for other data.");
  }
  advice.current.estimate ? add_launch_findings(advice, board, findings)
                          : add_cycle_findings(advice, findings);
  if (std::string text = snippets_text(advice); !text.empty()) findings.push_back(std::move(text));
  std::ranges::move(findings_on_edits(advice), std::back_inserter(findings));
  for (const std::string& array : advice.partly_used_arrays) {
    findings.push_back(
        fmt::format("Accesses to {} take only part of an element, and elements are kept whole. A separate "
                    "array for each member may do better.",
                    array));
  }
  if (best.bank_mode) findings.push_back(bank_mode_text(advice));
  if (const std::string code = in_words(advice.profile->kernel.code); !code.empty())
    findings.push_back("The accesses are those of " + code + '.');
  if (!advice.is_simulated_whole()) {
    findings.push_back(fmt::format("Cycles are those of the first {} accesses; --simulate all runs all {}.",
                                   grouped(advice.profile->excerpt.accesses),
                                   grouped(advice.profile->accesses)));
  }
  return findings;
}

Ranking ranking_of(const Advice& advice) {
  if (advice.kernels.empty() || advice.kernels.front().rank == 0) return {};
  Ranking ranking{.rows = {{"kernel", "launches", "conflicts", "time", "lost", "share", "best choice"}}};
  std::size_t clean = 0;
  std::size_t featured = 0;
  bool lacks_launches = false;
  for (const KernelAdvice* const kernel : advice.ranked()) {
    featured += kernel->is_featured ? 1 : 0;
    if (kernel->verdict() == Verdict::kClean) {
      ++clean;
      continue;
    }
    const TotalTime& time = kernel->total_time;
    const std::size_t launches = kernel->profile->launches.size();
    lacks_launches |= time.launches != 0 && time.launches != launches;
    const auto if_timed = [&](const std::string& text) { return time.launches == 0 ? "" : text; };
    ranking.rows.push_back(
        {fmt::format("{}. {}", ranking.rows.size(), shortened(name_of(*kernel->profile), kLongestList)),
         grouped(launches),
         kernel->profile->accesses == 0
             ? ""
             : grouped(std::llround(std::min(kernel->conflicts_of_all_blocks(), 1e18))),
         if_timed(duration_text(time.microseconds)), if_timed(duration_text(time.lost_microseconds)),
         time.microseconds > 0 ? percent(time.lost_microseconds / time.microseconds) : "",
         gain_cell(*kernel) + (kernel->is_complete() ? "" : " (incomplete)")});
  }
  if (ranking.rows.size() == 1)
    return {.opening = fmt::format("None of the {} has a bank conflict.", counted(clean, "kernel"))};
  const bool is_timed = std::ranges::any_of(
      advice.kernels, [](const KernelAdvice& one) { return one.total_time.launches != 0; });
  ranking.opening =
      is_timed ? fmt::format(
                     "The kernels by the estimated time that is lost to their conflicts, over all their "
                     "launches and repeats ({}).",
                     advice.board)
               : "The kernels by their conflicts over all their launches and repeats, since there are no "
                 "estimates.";
  ranking.opening += " The conflicts of a grid are scaled up from the blocks that ran.";
  if (lacks_launches)
    ranking.opening += " Some launches could not be estimated, and are missing from the times.";
  if (clean != 0)
    ranking.opening += fmt::format(" Not listed: {} without conflicts.", counted(clean, "kernel"));
  if (featured < advice.kernels.size()) {
    ranking.opening += featured == 0
                           ? " No layout gains any of them time"
                           : fmt::format(" Advice follows for the first {} that a layout helps", featured);
    ranking.opening += "; --top shows more kernels, and --kernel picks a launch.";
  }
  return ranking;
}

std::vector<Step> steps_of(const Choice& choice, const Profile& profile, const BankParameters& banks) {
  std::vector<Step> steps;
  if (choice.edit) {
    std::string action = summary_of(choice) + '.';
    action.front() = static_cast<char>(std::toupper(action.front()));
    steps = steps_of(*choice.edit);
    steps.insert(steps.begin(), {.action = std::move(action), .diff = choice.edit->rewrite.diff(0)});
    return steps;
  }
  steps = snippet_steps(choice.layout, profile);
  if (choice.bank_mode) steps.push_back(step_for_bank_mode(*choice.bank_mode, banks));
  return steps;
}

}  // namespace smemsim::advise
