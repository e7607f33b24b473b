#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

/// Reads up to eight digits at once. A loop over them would mispredict the end of each number.
namespace smemsim::sass {

static_assert(std::endian::native == std::endian::little);

/// The first character is the low byte.
inline std::uint64_t eight_characters(const char* at) {
  std::uint64_t characters = 0;
  std::memcpy(&characters, at, sizeof characters);
  return characters;
}

constexpr std::uint64_t in_each_byte(std::uint64_t byte) { return byte * 0x0101010101010101; }

/// Sets the top bit of each byte that is `count` or more. Bytes after a non-ASCII one may be wrong.
constexpr std::uint64_t at_least(std::uint64_t bytes, unsigned count) {
  return (bytes + in_each_byte(0x80 - count)) | bytes;
}

/// How many of the characters are digits before the first that is none. Letters count in lower case only.
template <std::uint64_t kBase>
constexpr unsigned leading_digits(std::uint64_t characters) {
  std::uint64_t others = at_least(characters ^ in_each_byte('0'), 10);
  if (kBase == 16) others &= at_least(characters, 'f' + 1) | ~at_least(characters, 'a');
  return std::countr_zero(others & in_each_byte(0x80)) / 8;
}

/// The value of the first 1 to 8 characters.
template <std::uint64_t kBase>
constexpr std::uint64_t value_of_digits(std::uint64_t characters, unsigned count) {
  characters <<= 64 - 8 * count;
  std::uint64_t value = characters & in_each_byte(0x0f);
  if (kBase == 16) value += 9 * (characters >> 6U & in_each_byte(1));  // letters
  // Each product joins neighbours: digits into pairs, pairs into fours, and those into one.
  value = value * (kBase << 8U | 1U) >> 8U & 0x00ff00ff00ff00ff;
  value = value * (kBase * kBase << 16U | 1U) >> 16U & 0x0000ffff0000ffff;
  return value * (kBase * kBase * kBase * kBase << 32U | 1U) >> 32U;
}

}  // namespace smemsim::sass
