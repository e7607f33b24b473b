// The checks and the advice.
#include <smemsim/smemsim.h>

#include <algorithm>

#include "src/advise/launch_gains.h"
#include "src/advise/report/edit_wording.h"
#include "src/advise/report/reports.h"
#include "src/api/bridge.h"
#include "src/check/reports.h"
#include "src/frontend/common/notes.h"

namespace smemsim::api {
namespace {

Finding public_finding(const check::Finding& finding) {
  Finding result{.kind = std::string(name_of(finding.kind)),
                 .text = finding.message,
                 .fix = finding.fix,
                 .kernel = finding.kernel,
                 .count = finding.count,
                 .launch = finding.launch,
                 .block = finding.block,
                 .array = finding.array,
                 .element = finding.element,
                 .address = finding.address};
  for (const check::Place& place : finding.places)
    result.places.push_back({place.where.file, place.where.line, place.text, place.thread, place.action});
  return result;
}

CheckResult check_source(const Config& config, TextSource source, const Options& options) {
  const auto turn = take_turn();
  const smemsim::Config& chip = Chip::of(config);
  const check::Result checked = check::check(chip, std::move(source), input_options(options, config));
  CheckResult result{
      .notes = public_notes(checked.notes),
      .complete = are_complete(checked.notes),
      .json = text_from([&](std::ostream& out) { check::write_json(out, checked); }),
      .sarif = text_from([&](std::ostream& out) { check::write_sarif(out, checked, version()); })};
  for (const check::Finding& finding : checked.findings) result.findings.push_back(public_finding(finding));
  for (const check::Finding& finding : checked.harmless) result.harmless.push_back(public_finding(finding));
  for (const check::Coverage& kernel : checked.kernels) {
    result.kernels.push_back({kernel.kernel, std::string(KernelCode{kernel.code}.kind_name()),
                              kernel.launches, kernel.blocks, kernel.accesses});
  }
  return result;
}

Choice public_choice(const advise::Choice& choice) {
  Choice result{.wavefronts = choice.wavefronts,
                .bank_conflicts = choice.bank_conflicts,
                .cycles = choice.cycles,
                .shared_bytes = choice.shared_bytes,
                .resident_blocks = choice.resident_blocks};
  if (choice.estimate) result.estimate = public_estimate(*choice.estimate);
  if (choice.edit) {
    result.patch = choice.edit->rewrite.diff(advise::Patch::kContextLines);
    result.added_dynamic_bytes = choice.edit->added_dynamic_bytes;
  }
  return result;
}

Advice public_advice(const advise::Advice& advice, const std::string& name) {
  const advise::Patch patch = advise::patch_of(advice);
  Advice result{.patch = patch.diff.empty() ? "" : advise::text_of(patch, advice),
                .complete = advice.is_complete(),
                .text = text_from([&](std::ostream& out) { advise::write_text(out, advice, name); }),
                .json = text_from([&](std::ostream& out) { advise::write_json(out, advice); })};
  for (const advise::KernelAdvice& kernel : advice.kernels) {
    result.kernels.push_back({.kernel = kernel.profile->kernel.name,
                              .answer = std::string(advise::answer_of(kernel)),
                              .sentences = advise::findings_of(kernel, advice.board),
                              .current = public_choice(kernel.current),
                              .notes = public_notes(kernel.notes()),
                              .complete = kernel.is_complete(),
                              .patched = std::ranges::count(patch.kernels, &kernel) != 0});
    for (const advise::Choice& choice : kernel.choices)
      result.kernels.back().choices.emplace_back(public_choice(choice)).summary = advise::summary_of(choice);
  }
  return result;
}

/// Only CUDA source is edited, so `path` is a file's wherever it is opened.
Advice advise_readings(const Config& config, const std::string& path, const InputReadings& input,
                       const Options& options) {
  if (options.simulate == 0) throw Error("simulate needs at least 1 access");
  const auto turn = take_turn();
  const smemsim::Config& chip = Chip::of(config);
  const advise::Options search{.simulated_accesses = options.simulate,
                               .dynamic_bytes = options.dynamic_shared.value_or(0),
                               .featured_kernels = options.top};
  advise::Advice advice = advise::advise(chip, *input.as_chosen(), search);
  advice.changes.definitions = options.definitions;
  if (input.whole_launches)
    advise::add_estimates(chip, input.whole_launches,
                          options.estimate ? EstimateWish::kAsked : EstimateWish::kIfKnown, advice);
  advise::rank_kernels(advice, options.top);
  if (options.compile) advise::try_edits(chip, path, input_options(options, config), search, advice);
  return public_advice(advice, path);
}

}  // namespace

CheckResult check_file(const Config& config, const std::string& path, const Options& options) {
  return with_public_errors([&] { return check_source(config, TextSource(path), options); });
}

CheckResult check_text(const Config& config, std::string_view text, const Options& options) {
  return with_public_errors([&] { return check_source(config, TextSource(kTextName, text), options); });
}

Advice advise_file(const Config& config, const std::string& path, const Options& options) {
  return with_public_errors([&] {
    return advise_readings(
        config, path, readings_of(path, input_options(options, config), false, options.estimate), options);
  });
}

Advice advise_text(const Config& config, std::string_view text, const Options& options) {
  return with_public_errors([&] {
    return advise_readings(config, kTextName, readings_of_text(text, input_options(options, config)),
                           options);
  });
}

}  // namespace smemsim::api
