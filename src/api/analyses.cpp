// The checks and the advice.
#include <smemsim/smemsim.h>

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
  const check::Result checked =
      check::check(chip, std::move(source), input_options(options, chip.parameters()));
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

}  // namespace

CheckResult check_file(const Config& config, const std::string& path, const Options& options) {
  return with_public_errors([&] { return check_source(config, TextSource(path), options); });
}

CheckResult check_text(const Config& config, std::string_view text, const Options& options) {
  return with_public_errors([&] { return check_source(config, TextSource(kTextName, text), options); });
}

}  // namespace smemsim::api
