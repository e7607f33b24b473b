#include "src/sweep/report/sweep_page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "src/sweep/report/summary_report.h"
#include "src/views/html/page.h"

namespace smemsim::sweep {
namespace {

constexpr std::string_view kStyle =
#include "sweep_page.css.inc"
    ;
constexpr std::string_view kScript =
#include "sweep_axes.js.inc"
#include "sweep_charts.js.inc"
#include "sweep_rows.js.inc"
#include "sweep_summary.js.inc"
#include "sweep_table.js.inc"
// The last of them builds the page.
#include "sweep_page.js.inc"
    ;

std::vector<std::string> figures_shown(const Manifest& manifest) {
  std::vector<std::string> names{"cycles", "wavefronts", "bank_conflicts", "bytes_per_cycle",
                                 "bank_utilization"};
  if (manifest.has_estimates()) names.insert(names.end(), {kEstimatedTime, "estimate_limiter"});
  return names;
}

std::string json_texts(std::vector<std::string> texts) {
  for (std::string& text : texts) text = json_string(text);
  return json_list(texts, ",");
}

/// A measure keeps all its digits, so that the page rounds it once, as the terminal does.
std::string exact_json(const Cell& cell) {
  const double* const measure = std::get_if<double>(&cell);
  return measure != nullptr ? fmt::to_string(*measure) : json_value(cell);
}

std::string axes_json(const Grid& grid, const Choices& baseline) {
  std::vector<std::string> axes;
  for (const Axis& axis : grid.axes()) {
    std::vector<std::string> values;
    values.reserve(axis.values.size());
    for (std::uint64_t position = 0; position < axis.values.size(); ++position)
      values.push_back(axis.values.at(position));
    const auto chosen =
        baseline.contains(axis.name) ? axis.values.find(baseline.at(axis.name)) : std::nullopt;
    axes.push_back(fmt::format(R"({{"name":{},"has_names":{},"baseline":{},"values":{}}})",
                               json_string(axis.name), axis.has_names(),
                               chosen ? std::to_string(*chosen) : "null", json_texts(std::move(values))));
  }
  return json_list(axes);
}

/// `[point, is incomplete, figures...]` for each point that ran.
std::string rows_json(const Results& results) {
  std::vector<std::size_t> figures;
  for (const std::string& name : figures_shown(results.manifest()))
    figures.push_back(results.manifest().figure(name));
  std::vector<std::string> rows;
  results.for_each([&](const Outcome& outcome) {
    if (outcome.status != Status::kOk) return;
    std::string row = fmt::format("[{},{:d}", outcome.point, outcome.is_incomplete());
    for (const std::size_t figure : figures) row += ',' + exact_json(outcome.figures[figure]);
    rows.push_back(row + ']');
  });
  return json_list(rows, ",");
}

/// The other points, by their status and cause.
std::string failures_json(const Results& results) {
  std::map<std::pair<Status, std::string>, std::vector<Point>> failed;
  results.for_each([&](const Outcome& outcome) {
    if (outcome.status != Status::kOk) failed[{outcome.status, outcome.error}].push_back(outcome.point);
  });
  std::vector<std::string> failures;
  failures.reserve(failed.size());
  for (const auto& [cause, points] : failed) {
    failures.push_back(fmt::format(R"({{"status":"{}","error":{},"points":[{}]}})", name_of(cause.first),
                                   json_string(cause.second), fmt::join(points, ",")));
  }
  return json_list(failures);
}

/// Each design has its row, and a pair of point and speed-up for each workload that counts.
std::string summary_json(const Results& results, const Summary& summary) {
  std::vector<std::vector<std::string>> speed_ups(summary.verdicts().size());
  results.for_each([&](const Outcome& outcome) {
    if (const std::optional<double> speed_up = summary.speed_up(outcome))
      speed_ups[summary.axes().design_of(outcome.point)].push_back(
          fmt::format("[{},{}]", outcome.point, *speed_up));
  });
  std::vector<std::string> designs;
  for (const Verdict* const verdict : summary.fastest_first()) {
    std::vector<std::string> groups;
    groups.reserve(verdict->groups.size());
    for (const GeometricMean& group : verdict->groups) groups.push_back(exact_json(cell_of(group.value())));
    std::string figures;
    for (const Field& field : figure_record(summary, *verdict))
      figures += fmt::format(R"(,"{}":{})", field.name, exact_json(field.value));
    designs.push_back(fmt::format(
        R"({{"point":{},"name":{},"remark":{},"groups":{},"speed_ups":{}{}}})", verdict->point,
        json_string(summary.name_of(*verdict)), json_string(remark_on(*verdict)), json_list(groups, ","),
        json_list(speed_ups[summary.axes().design_of(verdict->point)], ","), figures));
  }
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < results.grid().axes().size(); ++axis) {
    if (summary.axes().is_of_design(axis) && results.grid().axes()[axis].varies()) axes.push_back(axis);
  }
  return fmt::format(R"({{"axes":[{}],"heading":{},"groups":{},"designs":{},"notes":{}}})",
                     fmt::join(axes, ","), json_string(heading_of(summary)), json_texts(summary.groups()),
                     json_list(designs), json_texts(notes_on(summary)));
}

}  // namespace

void write_sweep_page(std::ostream& out, const Results& results, const Comparison& comparison,
                      const Summary* summary) {
  const Manifest& manifest = results.manifest();
  const Record words{{"tally", tally_of(results) + '.' + code_that_ran(results)},
                     {"time", manifest.figures[time_figure(manifest, comparison.ranking())]},
                     {"time_in_words", std::string(in_words(comparison.ranking()))}};
  const std::string json = fmt::format(
      R"({{{},"tie":{},"best_within":{},"axes":{},"figures":{},"rows":{},"failures":{},"changes":{},)"
      R"("notes":{},"warnings":{},"summary":{}}})",
      json_members(words), kTie, comparison.best_within(), axes_json(manifest.grid, comparison.baseline()),
      json_texts(figures_shown(manifest)), rows_json(results), failures_json(results),
      json_texts(manifest.changes()), json_texts(comparison.notes()), json_texts(manifest.notes),
      summary != nullptr ? summary_json(results, *summary) : "null");
  write_page(out,
             {manifest.title.empty() ? "Sweep of shared memory" : manifest.title, kStyle, kScript, json});
}

}  // namespace smemsim::sweep
