#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace smemsim {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);

/// A whole number in decimal, or in hex after `0x`, and nothing else.
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

/// `1,234,567`.
std::string grouped(std::uint64_t number);

/// `1 lane`, `1,024 lanes`.
std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural = {});

/// The user's text with control characters replaced, so that it cannot steer a terminal or break a line.
std::string printable(std::string_view text);

/// The first `longest` bytes at most, and dots for any more. The cut is at a blank or a comma if one is near,
/// and never inside a UTF-8 character.
std::string shortened(std::string_view text, std::size_t longest);

/// The user's text in single quotes for a message: printable, and shortened if long.
std::string in_quotes(std::string_view text);

/// `; did you mean 'NAME'?` for the known name nearest to `typed`, or nothing if none is near.
std::string suggestion(std::string_view typed, std::span<const std::string> known);

}  // namespace smemsim
