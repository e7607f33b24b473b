#include "src/views/report/machine_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ostream>
#include <utility>

#include "src/views/report/result_records.h"

namespace smemsim {
namespace {

/// A kernel or a whole run.
struct Figures {
  Record record{};
  std::optional<Estimate> estimate{};
  WavefrontsByKind by_kind{};
  bool lacks_estimate = false;  ///< other kernels have one
};

std::vector<Figures> kernel_figures(const RunResult& run) {
  std::vector<Figures> figures;
  figures.reserve(run.kernels.size());
  for (const KernelResult& kernel : run.kernels)
    figures.push_back({record_of(kernel, figures.size(), run.prices), kernel.estimate, kernel.totals.by_kind,
                       run.estimate && !kernel.estimate});
  return figures;
}

template <class Item, class Visit>
void for_each_in(const std::vector<Item>& list, const Visit& visit) {
  for (const Item& item : list) visit(item);
}

template <class Item, class Visit>
void for_each_in(const SortedList<Item>& list, const Visit& visit) {
  list.for_each(visit);
}

Record record_of(Record record) { return record; }
Record record_of(const Figures& figures) {
  Record estimate = estimate_columns(figures.lacks_estimate ? Estimate{} : figures.estimate);
  if (figures.lacks_estimate) {
    for (Field& field : estimate) field.value = {};
  }
  return figures.record + kind_columns(figures.by_kind) + estimate;
}

template <class Item>
std::string json_body(const Item& item) {
  return json_members(record_of(item));
}

std::string json_body(const SiteResult& site) {
  std::string stack;
  for (const Location& frame : site.site.stack)
    stack += (stack.empty() ? "{" : ", {") + json_members({{"file", frame.file}, {"line", frame.line}}) + '}';
  return json_members(record_of(site)) + ", \"stack\": [" + stack + ']';
}

std::string json_body(const Figures& figures, std::string_view separator = ", ") {
  std::string text = json_members(figures.record, separator);
  text.append(separator)
      .append("\"wavefronts_by_kind\": {")
      .append(json_members(record_of(figures.by_kind)))
      .append("}");
  if (!figures.estimate) return text;
  return text.append(separator)
      .append("\"estimate\": {")
      .append(json_members(record_of(*figures.estimate)))
      .append("}");
}

std::string json_body(const AccessResult& access) {
  std::string text = json_members(record_of(access));
  if (access.op.is_atomic()) text += ", \"retries\": " + std::to_string(access.retries);
  if (!access.op.returns_values()) return text;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const std::optional<std::string> value = lane_value_text(access, lane);
    text.append(lane == 0 ? ", \"values\": [" : ", ").append(value ? '"' + *value + '"' : "null");
  }
  return text + ']';
}

template <class List>
void write_json_list(std::ostream& out, const char* key, const List& list) {
  out << ",\n  \"" << key << "\": [";
  const char* separator = "";
  for_each_in(list, [&](const auto& item) {
    out << std::exchange(separator, ",") << "\n    {" << json_body(item) << '}';
  });
  out << (list.empty() ? "]" : "\n  ]");
}

template <class Item>
std::string csv_line(const Item& item, bool is_header) {
  return is_header ? csv_header(record_of(item)) : csv_row(record_of(item));
}

std::string csv_line(const AccessResult& access, bool is_header) {
  // The id comes last, so that the values keep the columns that they have always had.
  Record record = record_of(access);
  const Record id{record.back()};
  record.pop_back();
  std::string line = csv_line(record, is_header);
  line.back() = ',';
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    line.append(is_header ? "value_" + std::to_string(lane) : lane_value_text(access, lane).value_or(""))
        .append(1, ',');
  return line + csv_line(id, is_header);
}

/// `blank` gives the header, which an empty list needs too.
template <class List>
void write_csv_list(std::ostream& out, const List& list, const typename List::value_type& blank = {}) {
  out << csv_line(blank, true);
  for_each_in(list, [&](const auto& item) { out << csv_line(item, false); });
}

}  // namespace

void write_json(std::ostream& out, const RunResult& run) {
  out << "{\n  " << json_body(Figures{summary_record(run), run.estimate, run.totals.by_kind}, ",\n  ");
  out << ",\n  \"changes\": " << json_object(run.changes);
  if (run.estimate) out << ",\n  \"board\": " << json_string(run.board);
  out << ",\n  \"cost_source\": " << json_string(run.prices.source);
  out << ",\n  \"cost_note\": " << json_string(kCostCaveat);
  out << ",\n  \"site_count\": " << run.site_count;
  write_json_list(out, "kernels", kernel_figures(run));
  write_json_list(out, "sites", run.sites);
  write_json_list(out, "engine_sites", run.engine_sites);
  write_json_list(out, "arrays", run.arrays);
  write_json_list(out, "notes", run.notes);
  if (run.warps) write_json_list(out, "warps", *run.warps);
  if (run.accesses) write_json_list(out, "accesses", *run.accesses);
  out << "\n}\n";
}

void write_csv(std::ostream& out, const RunResult& run, CsvTable table) {
  const Record summary = record_of(Figures{summary_record(run), std::nullopt, run.totals.by_kind}) +
                         estimate_columns(run) +
                         Record{{"changes", fmt::format("{}", fmt::join(run.changes.sentences(), " "))}};
  switch (table) {
    case CsvTable::kSummary: return write_csv_list(out, std::vector<Record>{summary}, summary);
    case CsvTable::kKernels:
      return write_csv_list(out, kernel_figures(run), {record_of(KernelResult{}, 0, {}), run.estimate});
    case CsvTable::kSites: return write_csv_list(out, run.sites);
    case CsvTable::kArrays: return write_csv_list(out, run.arrays);
    case CsvTable::kNotes: return write_csv_list(out, run.notes);
    case CsvTable::kWarps: return write_csv_list(out, run.warps.value());
    case CsvTable::kAccesses: return write_csv_list(out, run.accesses.value());
  }
}

}  // namespace smemsim
