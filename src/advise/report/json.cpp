#include <nlohmann/json.hpp>
#include <ostream>

#include "src/advise/code.h"
#include "src/advise/consumers.h"
#include "src/advise/report/bank_picture.h"
#include "src/advise/report/edit_wording.h"
#include "src/advise/report/reports.h"
#include "src/advise/report/snippet_wording.h"
#include "src/advise/report/wording.h"
#include "src/frontend/common/notes.h"
#include "src/support/unicode.h"
#include "src/views/html/page.h"
#include "src/views/report/result_records.h"

namespace smemsim::advise {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMostPictures = 8;

constexpr std::string_view kStyle =
#include "advice.css.inc"
    ;
constexpr std::string_view kScript =
#include "advice.js.inc"
    ;

std::string dump(const Json& json, int indent) {
  return printable_json(json.dump(indent, ' ', false, Json::error_handler_t::replace));
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const ModeChange& change) {
  const auto unless_zero = [](Word value) { return value == 0 ? Json() : Json(value); };
  return {{"old_swizzle_bytes", change.old_swizzle},    {"swizzle_bytes", change.swizzle},
          {"box_inner_bytes", unless_zero(change.row)}, {"box_rows", unless_zero(change.rows)},
          {"alignment_bytes", alignment_for(change)},   {"assumed", change.is_assumed}};
}

Json json_of(const PlacedRegion& placed, const Profile& profile) {
  constexpr std::array kKinds{"unchanged", "padding", "swizzle", "xor", "padding-and-xor"};
  const Region& region = *placed.region;
  const AddressMap& map = placed.map;
  Json json{{"array", text_or_null(region.array.name)},
            {"begin", region.begin},
            {"end", region.end},
            {"kind", kKinds.at(static_cast<std::size_t>(family_of(map)))},
            {"origin", placed.begin()},
            {"new_origin", placed.begin() + placed.shift},
            {"extra_bytes", placed.growth()},
            {"use", region.use == 0 ? Json() : Json(region.use)}};
  if (map.is_identity()) return json;
  const Code code = code_for(region, map);
  json["row_bytes"] = map.pads() ? Json(map.padding.row_bytes) : Json();
  json["padding_bytes"] = map.padding.bytes;
  json["unit_bytes"] = code.unit_bytes;
  json["index"] = code.index;
  json["declaration"] = text_or_null(code.declaration);
  json["subscripts"] = text_or_null(code.subscripts);
  json["cute"] = text_or_null(code.cute);
  json["declared_at"] =
      region.array.declared_at.line == 0 ? Json() : Json(to_string(region.array.declared_at));
  json["accessed_at"] = places_of(region, profile);
  const ModeChange* const change = region.mode_of(map);
  json["descriptor"] = change == nullptr ? Json() : json_of(*change);
  return json;
}

Json figures_of(const Choice& choice, const Choice& current) {
  Json json{{"wavefronts", choice.wavefronts},
            {"bank_conflicts", choice.bank_conflicts},
            {"cycles", choice.cycles},
            {"shared_bytes", choice.shared_bytes},
            {"extra_bytes", std::int64_t{choice.shared_bytes} - current.shared_bytes},
            {"resident_blocks", choice.resident_blocks}};
  if (choice.estimate) json["estimate"] = Json::parse('{' + json_members(record_of(*choice.estimate)) + '}');
  return json;
}

Json json_of(const Edit& edit) {
  return {{"patch", edit.rewrite.diff(Patch::kContextLines)},
          {"added_dynamic_bytes", edit.added_dynamic_bytes},
          {"registers", edit.registers},
          {"checked_blocks", edit.checked_blocks},
          {"other_kernels", edit.other_kernels}};
}

Json json_of(const Choice& choice, const KernelAdvice& kernel) {
  const Profile& profile = *(choice.edit ? choice.edit->profile : kernel.profile);
  Json json = figures_of(choice, kernel.current);
  json["edit"] = choice.edit ? json_of(*choice.edit) : Json();
  json["summary"] = summary_of(choice);
  json["compiled"] = choice.is_compiled;
  json["bank_mode_bytes"] = choice.bank_mode ? Json(*choice.bank_mode) : Json();
  Json& regions = json["regions"] = Json::array();
  for (const PlacedRegion& placed : choice.layout.regions()) regions.push_back(json_of(placed, profile));
  return json;
}

Json json_of(const KernelAdvice& advice) {
  constexpr std::array kVerdicts{"clean", "fixable", "reducible", "unavoidable", "none-found", "incomplete"};
  const Profile& profile = *advice.profile;
  Json json{{"name", profile.kernel.name},
            {"code", profile.kernel.code.kind_name()},
            {"target", profile.kernel.code.target},
            {"launches", profile.launches.size()},
            {"launch_name", profile.kernel.listed.name},
            {"verdict", kVerdicts.at(static_cast<std::size_t>(advice.verdict()))},
            {"complete", advice.is_complete()},
            {"instructions", profile.accesses},
            {"patterns", profile.patterns.size()},
            {"simulated_instructions", profile.excerpt.accesses},
            {"unavoidable_conflicts", advice.unavoidable_conflicts},
            {"conflict_free_cycles", advice.conflict_free_cycles},
            {"current", figures_of(advice.current, advice.current)},
            {"choices", Json::array()},
            {"notes", Json::array()}};
  for (const Choice& choice : advice.choices) json["choices"].push_back(json_of(choice, advice));
  json["answer"] = answer_of(advice);
  if (advice.rank != 0) json["rank"] = advice.rank;
  if (advice.total_time.launches != 0) {
    json["total_microseconds"] = advice.total_time.microseconds;
    json["conflict_microseconds"] = advice.total_time.lost_microseconds;
  }
  json["slower_choices"] = advice.slower_choices;
  json["obstacles"] = advice.obstacles;
  json["dropped"] = Json::array();
  for (const Choice& choice : advice.dropped)
    json["dropped"].push_back({{"summary", summary_of(choice)},
                               {"reason", choice.edit->failure},
                               {"patch", choice.edit->rewrite.diff(Patch::kContextLines)}});
  for (const Note& note : advice.notes())
    json["notes"].push_back(Json::parse('{' + json_members(record_of(note)) + '}'));
  return json;
}

Json json_of(const BankPicture& picture) {
  Json lines = Json::array();
  for (const BankPicture::Line& line : picture.lines) {
    Json cells = Json::array();
    for (const auto& cell : line.cells)
      cells.push_back(cell ? Json{cell->offset, cell->old_bank, cell->lanes} : Json());
    lines.push_back({{"row", line.row}, {"cells", std::move(cells)}});
  }
  return {{"words_per_bank", picture.words_per_bank},
          {"wavefronts", picture.wavefronts},
          {"lines", std::move(lines)}};
}

/// A change of bank mode alone has no regions of its own, so it is drawn on the kernel's.
std::vector<PlacedRegion> regions_to_draw(const Profile& profile, const Choice& choice) {
  std::vector<PlacedRegion> regions = choice.layout.regions();
  std::erase_if(regions, [](const PlacedRegion& placed) { return placed.map.is_identity(); });
  if (regions.empty()) {
    for (Region& region : regions_of(profile)) {
      if (!region.patterns.empty()) regions.push_back({std::make_shared<const Region>(std::move(region))});
    }
  }
  regions.resize(std::min(regions.size(), kMostPictures));
  return regions;
}

Json launch_json(const KernelAdvice& advice, const Choice& choice) {
  const auto [time, speed_up] = launch_cells(advice, choice);
  return Json::array({time, speed_up});
}

void add_words_and_pictures(Json& json, const Parameters& chip, const Profile& profile,
                            const Choice& choice) {
  for (const Step& step : steps_of(choice, profile, chip.banks))
    json["steps"].push_back({{"action", step.action}, {"code", step.code}});
  for (const PlacedRegion& placed : regions_to_draw(profile, choice)) {
    const Comparison comparison = compare(chip, profile, choice, placed);
    json["pictures"].push_back({{"region", name_of(*placed.region)},
                                {"op", to_string(comparison.op)},
                                {"where", to_string(comparison.where)},
                                {"lanes", comparison.lanes},
                                {"before", json_of(comparison.before)},
                                {"after", json_of(comparison.after)}});
  }
}

}  // namespace

void write_json(std::ostream& out, const Advice& advice) {
  Json json{{"arch", advice.chip.name}, {"complete", advice.is_complete()}, {"kernels", Json::array()}};
  json["changes"] = Json::parse(json_object(advice.changes));
  for (const KernelAdvice& kernel : advice.kernels) json["kernels"].push_back(json_of(kernel));
  out << dump(json, 2) << '\n';
}

void write_html(std::ostream& out, const Advice& advice, const std::string& input) {
  const std::string title = "Layouts for " + input + " on " + chip_title(advice.chip.name, advice.changes);
  Json page{{"title", title},
            {"warning", advice.is_complete() ? "" : kIncomplete},
            {"changes", advice.changes.sentences()},
            {"ports", advice.chip.banks.ports},
            {"banks", advice.chip.banks.count},
            {"kernels", Json::array()}};
  const Ranking ranking = ranking_of(advice);
  page["ranking"] = {{"opening", ranking.opening}, {"rows", ranking.rows}};
  for (const KernelAdvice* const ranked : advice.ranked()) {
    const KernelAdvice& kernel = *ranked;
    if (!kernel.is_featured) continue;
    Json json = json_of(kernel);
    json["heading"] = name_of(*kernel.profile);
    json["findings"] = findings_of(kernel, advice.board);
    json["current"]["launch"] = launch_json(kernel, kernel.current);
    for (std::size_t index = 0; index < kernel.choices.size(); ++index) {
      json["choices"][index]["launch"] = launch_json(kernel, kernel.choices[index]);
      const Choice& choice = kernel.choices[index];
      add_words_and_pictures(json["choices"][index], advice.chip,
                             *(choice.edit ? choice.edit->profile : kernel.profile), choice);
    }
    page["kernels"].push_back(std::move(json));
  }
  write_page(out, {title, kStyle, kScript, dump(page, -1)});
}

}  // namespace smemsim::advise
