#include "src/sweep/report/table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ostream>

#include "src/support/text.h"
#include "src/sweep/report/summary_report.h"
#include "src/views/report/text_table.h"

namespace smemsim::sweep {
namespace {

struct Column {
  std::string heading;
  bool is_text = false;
  std::function<std::string(const Outcome&)> cell;
  std::size_t width = 0;
};

Column figure_column(const Results& results, const char* heading, const char* name, bool is_text = false) {
  return {heading, is_text,
          [figure = results.manifest().figure(name)](const Outcome& outcome) -> std::string {
            if (outcome.status != Status::kOk) return "-";
            const Cell& cell = outcome.figures[figure];
            if (const auto* text = std::get_if<std::string>(&cell)) return printable(*text);
            const auto* count = std::get_if<std::uint64_t>(&cell);
            return count != nullptr ? grouped(*count) : fmt::format("{:.1f}", number_in(cell));
          }};
}

std::vector<Column> columns_of(const Results& results, const Comparison& comparison) {
  const Grid& grid = results.grid();
  std::vector<Column> columns;
  for (std::size_t index = 0; index < grid.axes().size(); ++index) {
    const Axis& axis = grid.axes()[index];
    if (!axis.varies()) continue;
    columns.push_back(
        {printable(axis.name), axis.has_names() || !plain_integer(axis.values.at(0)),
         [&grid, index](const Outcome& row) { return printable(grid.value(row.point, index)); }});
  }
  columns.push_back(figure_column(results, "wavefronts", "wavefronts"));
  columns.push_back(figure_column(results, "conflicts", "bank_conflicts"));
  columns.push_back(figure_column(results, "cycles", "cycles"));
  if (results.manifest().has_estimates()) {
    columns.push_back(figure_column(results, "launch us", kEstimatedTime));
    columns.push_back(figure_column(results, "limiter", "estimate_limiter", true));
  } else {
    columns.push_back(figure_column(results, "bytes/cycle", "bytes_per_cycle"));
  }
  columns.push_back({"speed-up", false, [&comparison](const Outcome& outcome) {
                       const std::optional<double> speed_up = comparison.speed_up(outcome);
                       return speed_up ? fmt::format("{:.2f}", *speed_up) : "-";
                     }});
  return columns;
}

std::string remark_on(const Outcome& outcome, const Comparison& comparison) {
  if (outcome.status != Status::kOk)
    return fmt::format("{}: {}", name_of(outcome.status), printable(outcome.error));
  if (outcome.is_incomplete()) return comparison.is_baseline(outcome) ? "baseline, incomplete" : "incomplete";
  if (comparison.is_baseline(outcome)) return comparison.is_best(outcome) ? "baseline, best" : "baseline";
  return comparison.is_best(outcome) ? "best" : "";
}

void write_heading(std::ostream& out, const Manifest& manifest) {
  std::vector<std::string> fixed;
  for (const Axis& axis : manifest.grid.axes()) {
    if (axis.has_names() && !axis.varies()) fixed.push_back(axis.values.at(0));
  }
  if (!manifest.title.empty()) write_wrapped(out, "", manifest.title);
  if (!fixed.empty()) write_wrapped(out, "", fmt::to_string(fmt::join(fixed, ", ")));
  const std::vector<std::string> changes = manifest.changes();
  for (const std::string& change : changes) write_wrapped(out, "", change);
  if (!manifest.title.empty() || !fixed.empty() || !changes.empty()) out << '\n';
}

template <class Text>
void write_line(std::ostream& out, const std::vector<Column>& columns, const Text& text,
                const std::string& remark) {
  for (const Column& column : columns)
    out << fmt::format(fmt::runtime(column.is_text ? "  {:<{}}" : "  {:>{}}"), text(column), column.width);
  out << (remark.empty() ? "" : "  ") << remark << '\n';
}

void write_point_table(std::ostream& out, const Results& results, const Comparison& comparison) {
  // The rows are read twice, to measure and to write, since a TextTable would hold them all.
  std::vector<Column> columns = columns_of(results, comparison);
  for (Column& column : columns) column.width = column.heading.size();
  results.for_each([&](const Outcome& outcome) {
    for (Column& column : columns) column.width = std::max(column.width, column.cell(outcome).size());
  });
  write_line(
      out, columns, [](const Column& column) { return column.heading; }, "");
  results.for_each([&](const Outcome& outcome) {
    write_line(
        out, columns, [&](const Column& column) { return column.cell(outcome); },
        remark_on(outcome, comparison));
  });
  out << '\n';
}

std::string first_left_out(const Results& results) {
  std::string left_out;
  if (results.count_incomplete() == 0) return left_out;
  results.for_each([&](const Outcome& outcome) {
    if (outcome.is_incomplete() && left_out.empty()) left_out = outcome.error;
  });
  return left_out;
}

}  // namespace

void write_table(std::ostream& out, const Results& results, const Comparison& comparison,
                 const Summary* summary, bool with_rows) {
  write_heading(out, results.manifest());
  if (summary != nullptr) write_summary_table(out, *summary);
  if (with_rows) write_point_table(out, results, comparison);
  for (const std::string& note : results.manifest().notes) write_wrapped(out, "", note);
  write_wrapped(out, "",
                tally_of(results) + ". " +
                    (with_rows ? comparison.description() : "--no-summary lists them.") +
                    code_that_ran(results));
  if (!comparison.notes().empty()) out << "\nNotes on the estimates of some or all rows\n";
  for (const std::string& note : comparison.notes()) write_wrapped(out, "  - ", note);
  if (const std::string left_out = first_left_out(results); !left_out.empty())
    write_wrapped(out, "", "In the first incomplete row, " + left_out);
}

}  // namespace smemsim::sweep
