#include "src/support/text.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>

#include "src/support/unicode.h"

namespace smemsim {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i] ? 0 : 1);
      diagonal = row[i + 1];
      row[i + 1] = std::min({replaced, row[i] + 1, diagonal + 1});
    }
  }
  return row.back();
}

constexpr std::size_t kLongestQuote = 80;

/// At most `longest` bytes of whole UTF-8 characters, and dots for any that are left out.
std::string cut_short(std::string_view text, std::size_t longest) {
  if (text.size() <= longest) return std::string(text);
  const auto continues_character = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (longest > 0 && continues_character(text[longest])) --longest;
  return std::string(text.substr(0, longest)) + "...";
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
  };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.emplace_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  const char* const end = text.data() + text.size();
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data() + (hex ? 2 : 0), end, value, hex ? 16 : 10);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

std::string grouped(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural) {
  std::string text = grouped(number) + ' ';
  if (number == 1) return text.append(singular);
  return plural.empty() ? text.append(singular).append("s") : text.append(plural);
}

std::string printable(std::string_view text) {
  std::string safe = printable_lines(text);
  std::ranges::replace(safe, '\n', '?');
  return safe;
}

std::string shortened(std::string_view text, std::size_t longest) {
  if (text.size() <= longest) return std::string(text);
  const std::size_t gap = text.find_last_of(" \t,", longest);
  if (gap != text.npos && gap > longest / 2) return std::string(trim(text.substr(0, gap))) + " ...";
  return cut_short(text, longest);
}

std::string in_quotes(std::string_view text) {
  const std::string shown = cut_short(text, kLongestQuote);
  const std::string look_alike = look_alike_in(shown);
  return '\'' + printable(shown) + '\'' + (look_alike.empty() ? "" : " (with " + look_alike + ')');
}

std::string suggestion(std::string_view typed, std::span<const std::string> known) {
  const std::string wanted = lower_case(typed.substr(0, kLongestQuote));
  const std::string* nearest = nullptr;
  std::size_t least = 2 + wanted.size() / 3;
  for (const std::string& name : known) {
    // The first words of a name, such as `banks.width`, are as near to it as one slip.
    const bool starts_it = wanted.size() > 2 && name.size() > wanted.size() && name.starts_with(wanted) &&
                           std::string_view("._-").find(name[wanted.size()]) != std::string_view::npos;
    const std::size_t distance = starts_it ? 1 : edit_distance(wanted, lower_case(name));
    if (distance < least) {
      least = distance;
      nearest = &name;
    }
  }
  return nearest == nullptr ? "" : "; did you mean " + in_quotes(*nearest) + "?";
}

}  // namespace smemsim
