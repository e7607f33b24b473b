#include "src/views/html/report_page.h"

#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "src/frontend/common/code_words.h"
#include "src/frontend/common/kernel_name.h"
#include "src/frontend/common/notes.h"
#include "src/support/output_file.h"
#include "src/support/text.h"
#include "src/views/explain/site_sampler.h"
#include "src/views/html/activity.h"
#include "src/views/html/page.h"
#include "src/views/html/report_accesses.h"
#include "src/views/report/estimate_words.h"
#include "src/views/report/result_records.h"
#include "src/views/report/text_report.h"

namespace smemsim {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kStyle =
#include "report.css.inc"
    ;
constexpr std::string_view kScript =
#include "report_parts.js.inc"
// The views, which use those.
#include "report_accesses.js.inc"
#include "report_picture.js.inc"
#include "report_timeline.js.inc"
// Last, since it uses the others as it loads.
#include "report.js.inc"
    ;

// With the timeline's fixed columns, these keep any page under 5 MB. The page says where each cut something.
constexpr std::size_t kMostRows = 100;
constexpr std::size_t kMostLaunchesNamed = 500;
constexpr std::size_t kLongestName = 100;

/// The first rows of a list of `count`, whose records `record_at` gives.
template <class RecordAt>
Json list_of(std::size_t count, const RecordAt& record_at) {
  Json rows = Json::array();
  for (std::size_t index = 0; index < std::min(count, kMostRows); ++index)
    rows.push_back(page_object(record_at(index)));
  return {{"rows", rows}, {"count", count}};
}

Json timeline_of(const Activity& activity, unsigned banks) {
  Json timeline{{"from", activity.covered().from}, {"to", activity.covered().to},
                {"length", activity.cycles()},     {"step", activity.column_cycles()},
                {"slots", Json::array()},          {"stays", Json::array()}};
  for (unsigned bank = 0; bank < banks; ++bank)
    timeline["banks"].push_back(Json::array({activity.bank_row(bank, false), activity.bank_row(bank, true)}));
  for (unsigned slot = 0; slot < activity.slots_used(); ++slot) {
    for (const WarpState state : kAllWarpStates)
      timeline["slots"][slot].push_back(activity.slot_row(slot, state));
    Json& stays = timeline["stays"][slot] = Json::array();
    for (const auto& [from, warps, first, last] : activity.stays(slot))
      stays.push_back({from, warps, first.block, first.warp, last.block, last.warp});
  }
  return timeline;
}

Json states_of(const Totals& totals) {
  Json states;
  for (const WarpState state : kAllWarpStates)
    states.push_back(
        {{"key", name_of(state)}, {"label", spoken(state)}, {"cycles", totals.warp_cycles[state]}});
  return states;
}

/// The kernels that the page's lists refer to and the first ones on its timeline, by their number in the run.
Json launches_of(const RunResult& run, const Json& page, CycleWindow shown) {
  std::set<std::size_t> listed;
  for (const char* const list : {"kernels", "sites", "engine_sites", "arrays", "accesses"}) {
    for (const Json& row : page[list]["rows"]) listed.insert(row["kernel"].get<std::size_t>());
  }
  Json launches = Json::object();
  std::size_t on_timeline = 0;
  Cycle start = 0;
  for (std::size_t number = 1; number <= run.kernels.size(); ++number) {
    const KernelResult& kernel = run.kernels[number - 1];
    const Cycle end = start + kernel.totals.cycles;
    const bool is_shown = std::max(start, shown.from) < std::min(end, shown.to);
    if ((is_shown && ++on_timeline <= kMostLaunchesNamed) || listed.contains(number)) {
      launches[std::to_string(number)] = {{"launch", kernel.launch.value_or(number)},
                                          {"name", shortened(short_kernel_name(kernel.name), kLongestName)},
                                          {"from", start},
                                          {"to", end}};
    }
    start = end;
  }
  return launches;
}

Json estimate_of(const RunResult& run) {
  const Estimate& estimate = *run.estimate;
  Json json = page_object(record_of(estimate));
  json["board"] = shortened(run.board, kLongestPageText);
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
  Record record = record_of(kernel, index, run.prices) + Record{{"each", wavefronts_each(kernel.totals)}};
  if (!kernel.estimate) return record;
  const Estimate& estimate = *kernel.estimate;
  return record + Record{{"time", duration_text(estimate.microseconds)},
                         {"limited_by", std::string(spoken(estimate.limiter))},
                         {"gain", gain_text(estimate.cycles, estimate.conflict_free_cycles)}};
}

Record array_row(const ArrayResult& array) {
  return record_of(array) + Record{{"each", wavefronts_each(array.counts)}};
}

/// With its costliest access.
Record site_row(const SiteSample& sample, Pictures& pictures) {
  const AccessRecord& access = sample.access;
  return record_of(sample.result) + Record{{"each", wavefronts_each(sample.result.counts)},
                                           {"access_id", std::uint64_t{access.id}},
                                           {"block", access.issuer.block},
                                           {"warp", std::uint64_t{access.issuer.warp}},
                                           {"issue_cycle", access.issue_cycle},
                                           {"picture", pictures.add(access)}};
}

class ReportPage final : public View {
 public:
  ReportPage(const std::string& path, std::string input_name, const Config& config, CycleWindow window)
      : file_(path),
        input_name_(std::move(input_name)),
        config_(config),
        activity_(config.parameters(), window),
        accesses_(window) {}

  std::vector<Observer*> observers() override { return {&activity_, &sampler_, &accesses_}; }

  void finish(const RunResult& run) override {
    const std::vector<SiteSample>& samples = sampler_.samples();
    const std::vector<Note> notes = notes_beside_estimate(run);
    Pictures pictures(config_);
    Json data{
        {"description", shortened(config_.description(), kLongestPageText)},
        {"is_invented", !run.changes.settings.empty()},
        {"changes", run.changes.sentences()},
        {"code", in_words(code_of(run))},
        {"complete", run.is_complete()},
        {"warning", run.is_complete() ? "" : kIncomplete},
        {"launch_count", run.launches()},
        {"summary", page_object(summary_record(run))},
        {"states", states_of(run.totals)},
        {"energy", energy_text(run)},
        {"area", area_text(run)},
        {"cost_note", fmt::format("{} Their figures come from {}.", kCostCaveat,
                                  shortened(run.prices.source, kLongestPageText))},
        {"wavefronts_by_kind", page_object(record_of(run.totals.by_kind))},
        {"kernels", list_of(run.kernels.size(), [&](auto index) { return kernel_row(run, index); })},
        {"arrays", list_of(run.arrays.size(), [&](auto index) { return array_row(run.arrays[index]); })},
        {"notes", list_of(notes.size(), [&](auto index) { return record_of(notes[index]); })},
        {"sites", list_of(run.site_count, [&](auto index) { return site_row(samples.at(index), pictures); })},
        {"engine_sites",
         list_of(run.engine_sites.size(), [&](auto index) { return record_of(run.engine_sites[index]); })},
        {"timeline", timeline_of(activity_, config_.parameters().banks.count)}};
    if (run.estimate) {
      data["estimate"] = estimate_of(run);
      data["estimate"]["launches"] = run.estimated_launches();
    }
    data["accesses"] = accesses_.json(pictures);
    data["pictures"] = pictures.json();
    data["launches"] = launches_of(run, data, activity_.covered());
    const std::string title =
        std::filesystem::path(input_name_).filename().string() + " on " + chip_title(run.arch, run.changes);
    write_page(file_.stream(),
               {title, kStyle, kScript, data.dump(-1, ' ', false, Json::error_handler_t::replace)});
  }
  void commit() override { file_.commit(); }

 private:
  OutputFile file_;
  std::string input_name_;
  const Config& config_;
  Activity activity_;
  AccessRows accesses_;
  SiteSampler sampler_{{.most_sites = kMostRows}};
};

}  // namespace

std::unique_ptr<View> make_report_page(const std::string& path, const std::string& input_name,
                                       const Config& config, CycleWindow window) {
  return std::make_unique<ReportPage>(path, input_name, config, window);
}

}  // namespace smemsim
