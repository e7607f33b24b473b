#include "src/views/report/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <ostream>

#include "src/support/text.h"

namespace smemsim {

void TextTable::add_row(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }

void TextTable::write(std::ostream& out, std::string_view indent) const {
  write_long_table(
      out, alignments_, [&](const RowVisitor& visit) { std::ranges::for_each(rows_, visit); }, indent);
}

void write_long_table(std::ostream& out, std::string_view alignments,
                      const std::function<void(const RowVisitor&)>& visit_rows, std::string_view indent) {
  const auto cell = [](const TextRow& row, std::size_t column) {
    return column < row.size() ? printable(row[column]) : "";
  };
  std::optional<TextRow> heading;
  std::vector<std::size_t> widths(alignments.size());
  visit_rows([&](const TextRow& row) {
    if (!heading) return void(heading = row);
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (const std::size_t width = cell(row, column).size(); width != 0)
        widths[column] = std::max({widths[column], width, cell(*heading, column).size()});
    }
  });
  visit_rows([&](const TextRow& row) {
    std::string line(indent);
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      line += fmt::format(fmt::runtime(alignments[column] == 'r' ? "{:>{}}  " : "{:<{}}  "),
                          cell(row, column), widths[column]);
    }
    out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
  });
}

void write_wrapped(std::ostream& out, std::string_view lead, std::string_view text) {
  constexpr std::size_t kColumns = 100;
  std::string line(lead);
  for (const std::string& word : split(printable(text), ' ')) {
    if (line.size() > lead.size() && line.size() + 1 + word.size() > kColumns) {
      out << line << '\n';
      line.assign(lead.size(), ' ');
    }
    line.append(line.size() > lead.size() ? " " : "").append(word);
  }
  out << line << '\n';
}

void write_changes(std::ostream& out, const Changes& changes) {
  for (const std::string& change : changes.sentences()) write_wrapped(out, "", change);
}

}  // namespace smemsim
