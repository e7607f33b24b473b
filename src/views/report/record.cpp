#include "src/views/report/record.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "src/support/unicode.h"

namespace smemsim {
namespace {

/// Empty for a cell that holds text or nothing.
std::string bare_text(const Cell& cell) {
  if (const auto* truth = std::get_if<bool>(&cell)) return *truth ? "true" : "false";
  if (const auto* count = std::get_if<std::uint64_t>(&cell)) return std::to_string(*count);
  if (const auto* integer = std::get_if<Integer>(&cell)) return std::to_string(integer->value);
  if (const auto* measure = std::get_if<double>(&cell)) return fmt::format("{:.4f}", *measure);
  return {};
}

/// Keys, operations and numbers in hex, which are nearly all the text of a long list, need no escapes.
bool is_plain(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '_' ||
           letter == '.';
  });
}

std::string csv_text(std::string text) {
  if (is_plain(text)) return text;
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  text = printable_lines(text);
  if (text.find_first_of("\",;\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

template <class Write>
std::string joined(const Record& record, std::string_view separator, const Write& write) {
  std::string text;
  for (const Field& field : record)
    text.append(&field == record.data() ? "" : separator).append(write(field));
  return text;
}

}  // namespace

double number_in(const Cell& cell) {
  const auto* count = std::get_if<std::uint64_t>(&cell);
  return count != nullptr ? static_cast<double>(*count) : std::get<double>(cell);
}

std::string json_string(std::string_view text) {
  const auto needs_no_escape = [](char letter) {
    return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
  };
  if (std::ranges::all_of(text, needs_no_escape)) return std::string(1, '"').append(text).append(1, '"');
  return printable_json(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

std::string json_value(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell)) return json_string(*text);
  return std::holds_alternative<std::monostate>(cell) ? "null" : bare_text(cell);
}

std::string json_list(const std::vector<std::string>& items, std::string_view separator) {
  return fmt::format("[{}]", fmt::join(items, separator));
}

std::string json_members(const Record& record, std::string_view separator) {
  return joined(record, separator,
                [](const Field& field) { return json_string(field.name) + ": " + json_value(field.value); });
}

std::string csv_header(const Record& record) {
  return joined(record, ",", [](const Field& field) { return csv_text(field.name); }) + '\n';
}

std::string csv_row(const Record& record) {
  const auto write = [](const Field& field) {
    const auto* text = std::get_if<std::string>(&field.value);
    return text != nullptr ? csv_text(*text) : bare_text(field.value);
  };
  return joined(record, ",", write) + '\n';
}

}  // namespace smemsim
