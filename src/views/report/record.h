#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace smemsim {

/// A whole number that may be negative.
struct Integer {
  std::int64_t value = 0;
  bool operator==(const Integer&) const = default;
};

/// Nothing, a count, a measure, text, a user's number, or yes or no.
using Cell = std::variant<std::monostate, std::uint64_t, double, std::string, Integer, bool>;

/// The value of a count or a measure.
double number_in(const Cell& cell);

struct Field {
  std::string name;
  Cell value;
};

/// One row of a result. JSON and CSV are both written from it, so that they carry the same.
using Record = std::vector<Field>;

inline Record operator+(Record left, const Record& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

/// A JSON string with its quotes. Bytes that are not UTF-8 become U+FFFD, and controls are escaped.
std::string json_string(std::string_view text);
std::string json_value(const Cell& cell);
/// `[a, b]`, of items that are JSON already.
std::string json_list(const std::vector<std::string>& items, std::string_view separator = ", ");
/// `"a": 1, "b": 2`, without braces.
std::string json_members(const Record& record, std::string_view separator = ", ");

/// Each ends its line. Text is made printable, and text that a spreadsheet would run as a formula gets a
/// leading apostrophe.
std::string csv_header(const Record& record);
std::string csv_row(const Record& record);

}  // namespace smemsim
