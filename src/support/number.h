#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace smemsim {

/// The whole of `text` as a decimal number, or as a hexadecimal one after `0x`.
inline std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  if (is_hex) text.remove_prefix(2);
  std::uint64_t value = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, value, is_hex ? 16 : 10);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

}  // namespace smemsim
