#include "src/advise/report/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "src/advise/code.h"
#include "src/advise/report/edit_wording.h"
#include "src/frontend/common/code_words.h"
#include "src/frontend/common/kernel_name.h"
#include "src/support/text.h"
#include "src/views/report/estimate_words.h"

namespace smemsim::advise {
namespace {

constexpr std::size_t kLongestList = 24;
/// A gain of less than one part in this many is what a search finds in random addresses too.
constexpr unsigned kSlightGain = 20;
constexpr unsigned kKeplerBankBytes = 8;

std::string verb_for(Family family) {
  constexpr std::array kVerbs{"keep", "pad", "swizzle", "XOR", "pad and XOR"};
  return kVerbs.at(static_cast<std::size_t>(family));
}

std::string action_for(const Region& region, const AddressMap& map) {
  const std::string name = name_of(region);
  const std::string padding =
      fmt::format(fmt::runtime(map.unpads() ? "Drop the last {1} of every {2} from {0}"
                                            : "Pad {} with {} after every {}"),
                  name, counted(std::abs(map.padding.bytes), "byte"), grouped(map.padding.row_bytes));
  if (map.pads()) return padding + (map.xors.empty() ? "." : ", then XOR its offsets.");
  return map.xors.as_swizzle() ? "Swizzle " + name + '.' : "XOR the offsets of " + name + '.';
}

Step step_for(const PlacedRegion& placed) {
  const Region& region = *placed.region;
  const Code code = code_for(region, placed.map);
  Step step{action_for(region, placed.map)};
  const auto add = [&](const std::string& what, const std::string& text) {
    if (!text.empty()) step.code.emplace_back(what, text);
  };
  add("declaration", code.declaration);
  if (!code.declaration.empty() && changes_declaration(region, placed.map)) return step;

  const std::string units = code.on_elements ? "elements" : "bytes";
  const bool from_start = region.array.bytes != 0 && placed.map.origin == region.array.offset;
  step.action += fmt::format(
      " In the code, i counts {} from {}.", units,
      from_start ? "the start of " + region.array.name : fmt::format("address {}", placed.map.origin));
  if (code.declaration.empty() && placed.growth() > 0 && !region.is_dynamic)
    step.action += " It needs " + counted(placed.growth(), "more byte") + '.';
  add("subscripts", code.subscripts);
  add("new index", code.index);
  add("CuTe, on " + units, code.cute);
  return step;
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

/// None unless the dynamic shared memory, which lies last, has to grow.
std::optional<Step> step_for_launch(const Layout& layout) {
  const auto first = std::ranges::find_if(
      layout.regions(), [](const PlacedRegion& placed) { return placed.region->is_dynamic; });
  if (first == layout.regions().end() || layout.extra_bytes() <= first->shift) return std::nullopt;
  return Step{fmt::format("Keep {} extern, and launch with {} of dynamic shared memory.",
                          first->region->array.name,
                          counted(layout.extra_bytes() - first->shift, "more byte"))};
}

std::string bank_mode_text(const KernelAdvice& advice) {
  return advice.best_layout().layout.changes_nothing()
             ? "A trace has no bank mode, and no layout helps in this mode, so --write leaves the addresses "
               "unchanged."
             : "A trace has no bank mode, so --write uses the best choice without one.";
}

std::string verdict_text(const KernelAdvice& advice) {
  if (std::string text = verdict_on_edits(advice); !text.empty()) return text;
  if (advice.profile->accesses == 0)
    return advice.is_complete() ? "There are no shared-memory accesses."
                                : "None of its accesses was simulated.";
  const std::string conflicts = counted(advice.current.bank_conflicts, "bank conflict") +
                                (advice.is_complete() ? "" : " in the simulated part");
  switch (advice.verdict()) {
    case Verdict::kClean: return "The layout is already clean: there are no bank conflicts.";
    case Verdict::kIncomplete: return "The simulated part needs no change. The rest could not be judged.";
    case Verdict::kFixable: return "Choice 1 leaves none of the " + conflicts + '.';
    case Verdict::kReducible:
      return fmt::format("Choice 1 leaves {} of the {}, the fewest that the search found.",
                         grouped(advice.choices.front().bank_conflicts), conflicts);
    case Verdict::kUnavoidable: return "No layout can help with the " + conflicts + '.';
    case Verdict::kNoneFound: break;
  }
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
  const auto cycles_of = [](const Choice& choice) {
    return choice.estimate ? choice.estimate->cycles : kNever;
  };
  const Cycle first = cycles_of(advice.choices.front());
  findings.back() += speed_up(first, now.cycles) >= kClearDifference
                         ? " Choice 1 makes it slower."
                         : " Choice 1 gains it " + gain_text(now.cycles, first) + '.';
  const auto fastest = std::ranges::min_element(advice.choices, {}, cycles_of);
  if (speed_up(std::min(first, now.cycles), cycles_of(*fastest)) >= kClearDifference) {
    findings.back() +=
        fmt::format(" Choice {} is the fastest, and gains {}.", fastest - advice.choices.begin() + 1,
                    gain_text(now.cycles, cycles_of(*fastest)));
  }
  if (!advice.choices.front().is_compiled)
    findings.back() += " That leaves out any instructions that a new index needs.";
}

}  // namespace

std::pair<std::string, std::string> launch_cells(const KernelAdvice& advice, const Choice& choice) {
  if (!choice.estimate) return {};
  return {duration_text(choice.estimate->microseconds),
          fmt::format("{:.2f}", speed_up(advice.current.estimate.value().cycles, choice.estimate->cycles))};
}

std::string name_of(const Region& region) {
  const SharedArray& array = region.array;
  if (array.name.empty()) return fmt::format("bytes {}..{}", region.begin, region.end - 1);
  if (array.bytes == 0 || region.is_whole_array()) return array.name;
  return fmt::format("bytes {}..{} ({})", region.begin, region.end - 1, array.name);
}

std::string name_of(const Profile& profile) {
  constexpr std::size_t kLongestName = 100;
  return profile.kernel.name.empty() ? std::to_string(profile.launches.front() + 1)
                                     : shortened(short_kernel_name(profile.kernel.name), kLongestName);
}

std::string summary_of(const Choice& choice) {
  std::map<Family, std::vector<std::string>> changed;
  for (const PlacedRegion& placed : choice.layout.regions()) {
    if (!placed.map.is_identity()) changed[family_of(placed.map)].push_back(name_of(*placed.region));
  }
  std::vector<std::string> parts;
  for (const auto& [family, names] : changed) {
    const std::string listed = fmt::format("{}", fmt::join(names, " and "));
    const bool is_short = names.size() == 1 || listed.size() <= kLongestList;
    parts.push_back(verb_for(family) + ' ' + (is_short ? listed : counted(names.size(), "region")));
  }
  if (choice.bank_mode) parts.push_back(fmt::format("{}-byte bank mode", *choice.bank_mode));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::string> findings_of(const KernelAdvice& advice, const std::string& board) {
  std::vector<std::string> findings{verdict_text(advice)};
  if (!advice.is_complete() && !advice.choices.empty())
    findings.emplace_back(
        "A new layout must also suit the traffic that was left out, which was not checked.");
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

std::vector<Step> steps_of(const Choice& choice, const BankParameters& banks) {
  std::vector<Step> steps;
  if (choice.edit) {
    std::string action = summary_of(choice) + '.';
    action.front() = static_cast<char>(std::toupper(action.front()));
    steps = steps_of(*choice.edit);
    steps.insert(steps.begin(), {.action = std::move(action), .diff = choice.edit->rewrite.diff(0)});
    return steps;
  }
  std::vector<std::string> moves;
  for (const PlacedRegion& placed : choice.layout.regions()) {
    if (!placed.map.is_identity()) steps.push_back(step_for(placed));
    if (placed.shift > 0)
      moves.push_back(fmt::format("{} by {}", name_of(*placed.region), counted(placed.shift, "byte")));
  }
  if (!moves.empty()) steps.push_back({fmt::format("To make room, this moves {}.", fmt::join(moves, ", "))});
  if (const std::optional<Step> launch = step_for_launch(choice.layout)) steps.push_back(*launch);
  if (choice.bank_mode) steps.push_back(step_for_bank_mode(*choice.bank_mode, banks));
  return steps;
}

}  // namespace smemsim::advise
