#include "src/advise/report/edit_wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "src/frontend/common/kernel_name.h"
#include "src/support/text.h"
#include "src/views/report/estimate_words.h"

namespace smemsim::advise {
namespace {

constexpr std::size_t kMostNamed = 4;

bool has_run(const Choice& choice) { return choice.is_compiled; }

std::string other_kernels_text(const Edit& edit) {
  std::vector<std::string> names;
  for (const std::string& name : edit.other_kernels) {
    if (names.size() < kMostNamed) names.push_back(shortened(short_kernel_name(name), 60));
  }
  if (edit.other_kernels.size() > kMostNamed)
    names.push_back(fmt::format("{} more", edit.other_kernels.size() - kMostNamed));
  return fmt::format("It also changes the code of {}, which did not run: advise {} on the patched file.",
                     fmt::join(names, ", "), names.size() == 1 ? "that" : "those");
}

}  // namespace

std::string_view answer_of(const KernelAdvice& advice) {
  if (advice.verdict() == Verdict::kClean || advice.conflicts_cost_nothing()) return "leave";
  if (!advice.choices.empty()) return advice.choices.front().edit ? "patch" : "snippet";
  return std::ranges::any_of(advice.dropped, has_run) ? "leave" : "none";
}

std::string verdict_on_edits(const KernelAdvice& advice) {
  const std::string conflicts = counted(advice.current.bank_conflicts, "bank conflict");
  if (advice.conflicts_cost_nothing()) {
    return fmt::format(
        "The conflicts cost this kernel nothing: leave it. By the estimate, the launch would gain less than "
        "{:.0f}% "
        "without its {}.{}",
        100 * (kClearDifference - 1), conflicts,
        advice.current.estimate->limiter == Unit::kDram
            ? " Where DRAM is the limit, a card can still gain some percent."
            : "");
  }
  if (!advice.choices.empty() || advice.dropped.empty()) return {};
  return std::ranges::any_of(advice.dropped, has_run)
             ? "No edit that removes any of the " + conflicts +
                   " makes this kernel faster: leave its layout as it is."
             : "Another layout would remove some of the " + conflicts +
                   ", but no edit for it has stood its trial. --no-compile shows it as a snippet.";
}

std::vector<std::string> findings_on_edits(const KernelAdvice& advice) {
  std::vector<std::string> findings = advice.obstacles;
  if (advice.choices.empty() || !advice.choices.front().edit) return findings;
  findings.insert(
      findings.begin(),
      fmt::format(
          "Each edit was compiled and run, and these are its figures. In {} with these arguments, every "
          "thread loads the same values and gives the same results as before. Code that did not run is "
          "not checked.",
          counted(advice.choices.front().edit->checked_blocks, "block")));
  return findings;
}

std::vector<Step> steps_of(const Edit& edit) {
  std::vector<Step> steps;
  if (edit.added_dynamic_bytes != 0) {
    const std::string more = counted(edit.added_dynamic_bytes, "more byte");
    steps.push_back(
        {edit.resizes_launch
             ? "The launch in this source then gives " + more +
                   " of dynamic shared memory for these sizes. Any other launch must grow likewise."
             : "Launch it with " + more +
                   " of dynamic shared memory for these sizes. The edit does not change the launch."});
    if (edit.needs_opt_in)
      steps.push_back(
          {"That passes 48 KB, so the host must opt in with cudaFuncAttributeMaxDynamicSharedMemorySize."});
  }
  for (const auto& [file, text] : edit.rewrite.edited_files()) {
    if (file != edit.profile->kernel.source->file)
      steps.push_back({"Other files that include " + printable(path_for_patch(file)) + " were not checked."});
  }
  if (!edit.other_kernels.empty()) steps.push_back({other_kernels_text(edit)});
  return steps;
}

std::vector<std::string> dropped_edits(const KernelAdvice& advice) {
  std::vector<std::string> lines;
  for (const Choice& choice : advice.dropped) {
    const std::string line = fmt::format("{}: {}.", summary_of(choice), choice.edit->failure);
    if (std::ranges::count(lines, line) == 0) lines.push_back(line);
  }
  return lines;
}

std::string text_of(const Patch& patch, const Advice& advice) {
  std::string text;
  for (const KernelAdvice* const kernel : patch.kernels) {
    const Choice& best = kernel->choices.front();
    text += printable(fmt::format("# {} on {}: {}. Bank conflicts go from {} to {}.",
                                  name_of(*kernel->profile), advice.chip.name, summary_of(best),
                                  grouped(kernel->current.bank_conflicts), grouped(best.bank_conflicts))) +
            '\n';
    for (const Step& step : steps_of(*best.edit)) text += "# " + printable(step.action) + '\n';
  }
  for (const std::string& sentence : advice.changes.sentences()) text += "# " + printable(sentence) + '\n';
  return text + patch.diff;
}

}  // namespace smemsim::advise
