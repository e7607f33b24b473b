#include "src/views/html/report_page.h"

#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "src/frontend/common/code_words.h"
#include "src/frontend/common/notes.h"
#include "src/sim/seats.h"
#include "src/support/output_file.h"
#include "src/support/text.h"
#include "src/views/explain/findings.h"
#include "src/views/explain/site_sampler.h"
#include "src/views/html/activity.h"
#include "src/views/html/page.h"
#include "src/views/report/estimate_words.h"
#include "src/views/report/result_records.h"

namespace smemsim {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kStyle =
#include "report.css.inc"
    ;
constexpr std::string_view kScript =
#include "report_picture.js.inc"
#include "report_timeline.js.inc"
// Last, since it uses the others as it loads.
#include "report.js.inc"
    ;

// With the timeline's fixed columns, these keep any page under 5 MB. The page says where each cut something.
constexpr std::size_t kMostRows = 100;
constexpr unsigned kMostWavefronts = 128;
constexpr std::size_t kLongestText = 300;

Json object_of(const Record& record) {
  Json object = Json::object();
  for (const auto& [name, value] : record) {
    if (const auto* count = std::get_if<std::uint64_t>(&value)) object[name] = *count;
    if (const auto* measure = std::get_if<double>(&value)) object[name] = *measure;
    if (const auto* truth = std::get_if<bool>(&value)) object[name] = *truth;
    if (const auto* text = std::get_if<std::string>(&value)) object[name] = shortened(*text, kLongestText);
  }
  return object;
}

/// The first rows of a list of `count`, whose records `record_at` gives.
template <class RecordAt>
Json list_of(std::size_t count, const RecordAt& record_at) {
  Json rows = Json::array();
  for (std::size_t index = 0; index < std::min(count, kMostRows); ++index)
    rows.push_back(object_of(record_at(index)));
  return {{"rows", rows}, {"count", count}};
}

Json wavefronts_of(const AccessRecord& access, const std::vector<Section>& sections) {
  const auto used = [&](const WordMasks& masks) {
    std::vector<LaneMask> words(access.instruction.op.words());
    for (unsigned word = 0; word < words.size(); ++word) words[word] = masks[word];
    return words;
  };
  Json wavefronts = Json::array();
  for (std::size_t index = 0; index < sections.size(); ++index) {
    for (const SettledWavefront& wavefront : sections[index].wavefronts) {
      if (wavefront.number == kMostWavefronts) return wavefronts;
      wavefronts.push_back(
          {index, wavefront.conflict, used(wavefront.granted), used(wavefront.waiting()), wavefront.dropped});
    }
  }
  return wavefronts;
}

Json picture_of(const AccessRecord& access, const Config& config) {
  const std::vector<Section> sections = sections_of(access);
  Json picture{{"warp", access.issuer.warp},
               {"block", access.issuer.block},
               {"cost", cost_in_words(access)},
               {"total", access.wavefronts.size()},
               {"wavefronts", wavefronts_of(access, sections)}};
  for (const Section& section : sections) {
    if (section.wavefronts.front().number < kMostWavefronts) picture["sections"].push_back(section.title);
  }
  const WordMasks all(access.instruction.active, 0, access.instruction.op.words());
  for (const Seat& seat : seats_of(access.instruction, all, BankMap(config.parameters().banks)))
    picture["seats"].push_back({seat.lane, seat.word, seat.address, seat.bank, seat.row});
  for (const Finding& finding : findings_of(access, config))
    picture["findings"].push_back({finding.text, shortened(evidence_of(finding, config), kLongestText)});
  return picture;
}

Json timeline_of(const Activity& activity, unsigned banks) {
  Json timeline{{"from", activity.covered().from},
                {"to", activity.covered().to},
                {"step", activity.column_cycles()},
                {"slots", Json::array()}};
  for (unsigned bank = 0; bank < banks; ++bank)
    timeline["banks"].push_back(Json::array({activity.bank_row(bank, false), activity.bank_row(bank, true)}));
  for (const WarpState state : kAllWarpStates) timeline["states"].push_back(name_of(state));
  for (unsigned slot = 0; slot < activity.slots_used(); ++slot) {
    for (const WarpState state : kAllWarpStates)
      timeline["slots"][slot].push_back(activity.slot_row(slot, state));
  }
  return timeline;
}

Json estimate_of(const RunResult& run) {
  const Estimate& estimate = *run.estimate;
  Json json = object_of(record_of(estimate));
  json["board"] = shortened(run.board, kLongestText);
  json["time"] = duration_text(estimate.microseconds);
  json["notes"] = list_of(run.estimate_notes.size(),
                          [&](auto index) { return record_of(run.estimate_notes[index]); })["rows"];
  json["limited_by"] = spoken(estimate.limiter);
  json["gain"] = gain_text(estimate.cycles, estimate.conflict_free_cycles);
  for (std::size_t index = 0; index < kUnits; ++index) {
    const auto unit = static_cast<Unit>(index);
    json["units"].push_back(Json::array({spoken(unit), estimate.busy[index], unit == estimate.limiter}));
  }
  return json;
}

Record kernel_row(const RunResult& run, std::size_t index) {
  const KernelResult& kernel = run.kernels[index];
  if (!kernel.estimate) return record_of(kernel, index, run.prices);
  const Estimate& estimate = *kernel.estimate;
  return record_of(kernel, index, run.prices) +
         Record{{"time", duration_text(estimate.microseconds)},
                {"limited_by", std::string(spoken(estimate.limiter))},
                {"gain", gain_text(estimate.cycles, estimate.conflict_free_cycles)}};
}

class ReportPage final : public View {
 public:
  ReportPage(const std::string& path, std::string input_name, const Config& config, CycleWindow window)
      : file_(path),
        input_name_(std::move(input_name)),
        config_(config),
        activity_(config.parameters(), window) {}

  std::vector<Observer*> observers() override { return {&activity_, &sampler_}; }

  void finish(const RunResult& run) override {
    const std::vector<SiteSample>& samples = sampler_.samples();
    const std::vector<Note> notes = notes_beside_estimate(run);
    Json data{
        {"description", shortened(config_.description(), kLongestText)},
        {"changes", run.changes.sentences()},
        {"code", in_words(code_of(run))},
        {"complete", run.is_complete()},
        {"warning", run.is_complete() ? "" : kIncomplete},
        {"launches", run.launches()},
        {"summary", object_of(summary_record(run))},
        {"cost_note", fmt::format("{} Their figures come from {}.", kCostCaveat,
                                  shortened(run.prices.source, kLongestText))},
        {"wavefronts_by_kind", object_of(record_of(run.totals.by_kind))},
        {"kernels", list_of(run.kernels.size(), [&](auto index) { return kernel_row(run, index); })},
        {"arrays", list_of(run.arrays.size(), [&](auto index) { return record_of(run.arrays[index]); })},
        {"notes", list_of(notes.size(), [&](auto index) { return record_of(notes[index]); })},
        {"sites", list_of(run.site_count, [&](auto index) { return record_of(samples.at(index).result); })},
        {"engine_sites",
         list_of(run.engine_sites.size(), [&](auto index) { return record_of(run.engine_sites[index]); })},
        {"timeline", timeline_of(activity_, config_.parameters().banks.count)}};
    if (run.estimate) {
      data["estimate"] = estimate_of(run);
      data["estimate"]["launches"] = run.estimated_launches();
    }
    for (const SiteSample& sample : samples) data["pictures"].push_back(picture_of(sample.access, config_));
    const std::string title =
        std::filesystem::path(input_name_).filename().string() + " on " + config_.name();
    write_page(file_.stream(),
               {title, kStyle, kScript, data.dump(-1, ' ', false, Json::error_handler_t::replace)});
  }
  void commit() override { file_.commit(); }

 private:
  OutputFile file_;
  std::string input_name_;
  const Config& config_;
  Activity activity_;
  SiteSampler sampler_{{.most_sites = kMostRows}};
};

}  // namespace

std::unique_ptr<View> make_report_page(const std::string& path, const std::string& input_name,
                                       const Config& config, CycleWindow window) {
  return std::make_unique<ReportPage>(path, input_name, config, window);
}

}  // namespace smemsim
