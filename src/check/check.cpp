#include "src/check/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "models/chip/legality.h"
#include "src/check/checker.h"
#include "src/check/replay.h"
#include "src/check/wording.h"
#include "src/frontend/common/notes.h"
#include "src/sim/launch_limits.h"
#include "src/support/text.h"

namespace smemsim::check {
namespace {

using Code = KernelCode::Kind;

const char* limits_of(Code code, bool was_executed) {
  if (code == Code::kNone) {
    return "A trace's lanes run in step, and its memory starts as zeros. So lanes race only within one "
           "store, and no read is uninitialized.";
  }
  if (!was_executed) {
    return "A recording or a converted trace cannot show __syncwarp, fences, the bounds of arrays or which "
           "values are used. Not checked: "
           "races between lanes, overruns that stay in the block's memory, and uninitialized reads. Data "
           "that a flag hands over looks like a race.";
  }
  if (code == Code::kMachine) {
    return "Machine code has lost __syncwarp and the bounds of arrays. Not checked: races between lanes "
           "unless they are in one store, barriers "
           "that a warp splits, and overruns that stay in the block's memory. The PTX or the source shows "
           "those.";
  }
  return "The result holds for these blocks, arguments and data, and for what polls and locks saw in this "
         "run. Others may take other paths, or use other addresses.";
}

/// Findings that read alike are one, though they come from several instructions or launches.
std::string identity_of(const Finding& finding, Pattern pattern) {
  std::multiset<std::string> places;
  for (const Place& place : finding.places) {
    std::string text = to_string(place.where) + (place.where.line == 0 ? place.text : "");
    for (const Location& frame : place.stack) text += '<' + to_string(frame);
    places.insert(text);
    if (pattern == Pattern::kUnwritten || pattern == Pattern::kPassedBy) break;
  }
  std::string identity = fmt::format("{} {} {} {}", is_harmless(pattern) ? "" : name_of(finding.kind),
                                     static_cast<int>(pattern), finding.kernel, finding.array);
  for (const std::string& place : places) identity += '\n' + place;
  return identity;
}

class Check {
 public:
  explicit Check(const Config& config)
      : chip_(config.parameters()), checker_(chip_), result_{.arch = config.name()} {}

  Result run(TextSource source, InputOptions options) && {
    options.cuda.observer = &checker_;
    options.cuda.chip_target = chip_.launch.target;
    std::unique_ptr<Input> input;
    Kernel* kernel = nullptr;
    try {
      input = open_input(std::move(source), options);
      while ((kernel = input->next_kernel()) != nullptr) {
        check_blocks(*kernel);
        add(*std::exchange(kernel, nullptr));
      }
      merge_notes(result_.notes, input->input_notes());
    } catch (const InputError& error) {
      if (kernel != nullptr) add(*kernel);
      if (const auto* const stray = dynamic_cast<const StrayIndex*>(&error)) {
        result_.findings.push_back({.kind = Kind::kOutOfBounds,
                                    .message = stray->cause,
                                    .fix = "check the index, or make the array larger",
                                    .places = {{.where = stray->where}}});
      }
      if (result_.findings.empty()) throw;
      result_.notes.push_back(
          {fmt::format("The check ended early, perhaps because of a finding: {}", error.what()), 0, true});
    }
    return std::move(result_);
  }

 private:
  void check_blocks(Kernel& kernel) {
    was_executed_ = kernel.info().extents.has_value();
    check_launch(chip_, kernel.info());
    try {
      while (const std::unique_ptr<Block> block = kernel.next_block()) {
        check_block(chip_, *block);
        if (!was_executed_) replay(chip_, *block, kernel.info().code.kind == Code::kNone, checker_);
      }
    } catch (const ProgramFault& fault) {
      throw InputError({kernel.info().file, fault.at().line}, fault.what());
    }
  }

  void add(const Kernel& kernel) {
    const std::vector<Note> notes = kernel.notes();
    const Checker::Tally& tally = checker_.tally();
    add_findings(kernel, !was_executed_ && std::ranges::any_of(notes, &Note::leaves_out_waits));
    const Code code = kernel.info().code.kind;
    merge_notes(result_.notes, {{limits_of(code, was_executed_)}});
    merge_notes(result_.notes, notes);
    if (const std::uint64_t dropped = tally.incidents.dropped())
      merge_notes(
          result_.notes,
          {{fmt::format("Findings past a kernel's first {} are not listed", grouped(Incidents::kMost)),
            dropped}});

    const std::string name = name_of(kernel.info());
    const auto [entry, is_new] = kernels_.try_emplace({name, code}, result_.kernels.size());
    if (is_new) result_.kernels.push_back({name, code});
    Coverage& coverage = result_.kernels[entry->second];
    ++coverage.launches;
    coverage.blocks += tally.blocks;
    coverage.accesses += tally.accesses;
    checker_.begin_kernel();
  }

  void add_findings(const Kernel& kernel, bool is_unsure) {
    const std::vector<Incident>& incidents = checker_.tally().incidents.list();
    // A read that races with its write may have come first, and then it found nothing.
    std::set<SiteId> racing;
    for (const Incident& incident : incidents) {
      if (incident.pattern == Pattern::kUnordered || incident.pattern == Pattern::kCollision)
        racing.insert({incident.first.site, incident.second.site});
    }
    for (Incident incident : incidents) {
      const bool is_part_of_race =
          racing.contains(incident.first.site) && racing.contains(incident.second.site);
      if (incident.pattern == Pattern::kSameValue && is_part_of_race) continue;
      if (incident.pattern == Pattern::kUnwritten && racing.contains(incident.first.site)) continue;
      if (is_unsure && incident.pattern == Pattern::kCrowded) continue;
      if (is_unsure && incident.pattern == Pattern::kUnordered) incident.pattern = Pattern::kUnsure;
      Finding finding = describe(incident, kernel, checker_.block_bytes());
      std::vector<Finding>& list = is_harmless(incident.pattern) ? result_.harmless : result_.findings;
      const auto [entry, is_new] =
          positions_.try_emplace(identity_of(finding, incident.pattern), list.size());
      if (is_new) {
        list.push_back(std::move(finding));
      } else {
        list[entry->second].count += finding.count;
      }
    }
  }

  const Parameters& chip_;
  Checker checker_;
  Result result_;
  bool was_executed_ = false;  ///< the kernel tells the checker itself what its blocks do
  std::map<std::string, std::size_t> positions_;
  std::map<std::pair<std::string, Code>, std::size_t> kernels_;
};

}  // namespace

Result check(const Config& chip, TextSource source, InputOptions options) {
  Changes changes = chip.changes(options.definitions);
  Result result = Check(chip).run(std::move(source), std::move(options));
  result.changes = std::move(changes);
  return result;
}

Result check(const Config& chip, const std::string& path, InputOptions options) {
  TextSource source(path, options.on_reading);
  return check(chip, std::move(source), std::move(options));
}

}  // namespace smemsim::check
