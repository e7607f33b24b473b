#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "src/config/changes.h"

namespace smemsim {

/// Columns for a terminal. Cells are made printable.
class TextTable {
 public:
  /// One letter a column: `l` aligns it left, `r` right.
  explicit TextTable(std::string alignments) : alignments_(std::move(alignments)) {}

  void add_row(std::vector<std::string> cells);
  /// Columns with nothing below their heading, the first row, are left out.
  void write(std::ostream& out, std::string_view indent = "  ") const;

 private:
  std::string alignments_;
  std::vector<std::vector<std::string>> rows_;
};

using TextRow = std::vector<std::string>;
using RowVisitor = std::function<void(const TextRow&)>;

/// The same for a table too long to hold. `visit_rows` is called twice, and must give the same rows each
/// time.
void write_long_table(std::ostream& out, std::string_view alignments,
                      const std::function<void(const RowVisitor&)>& visit_rows,
                      std::string_view indent = "  ");

/// Writes prose in lines of at most 100 columns, the first after `lead` and the others indented as far.
void write_wrapped(std::ostream& out, std::string_view lead, std::string_view text);

/// Writes nothing if nothing was changed.
void write_changes(std::ostream& out, const Changes& changes);

}  // namespace smemsim
