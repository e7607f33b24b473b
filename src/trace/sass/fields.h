#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "src/trace/text_source.h"

namespace smemsim::sass {

/// Reads the blank-separated fields of a line from left to right. Recordings have billions, so it checks
/// no bounds and stops at the character that ends every line of a TextSource.
/// `what` names the expected field for the error message.
class Fields {
 public:
  /// `rest` must reach to the end of the source's latest line.
  Fields(std::string_view rest, const TextSource& source)
      : at_(rest.data()), end_(rest.data() + rest.size()), source_(&source) {
    skip_blanks();
  }

  bool done() const { return at_ >= end_; }
  bool at_number() const { return is_digit(*at_) || (*at_ == '-' && is_digit(at_[1])); }
  /// The first character of the next field.
  char peek() const { return *at_; }

  std::string_view word(const char* what) {
    const char* stop = at_;
    while (!ends_field(*stop)) ++stop;
    const std::string_view text(at_, stop - at_);
    finish(!text.empty(), stop, what);
    return text;
  }

  std::uint64_t decimal(const char* what) { return decimal_from(at_, what); }

  /// A negative number wraps around.
  std::uint64_t signed_decimal(const char* what) {
    const bool negative = *at_ == '-';
    const std::uint64_t size = decimal_from(at_ + (negative ? 1 : 0), what);
    return negative ? -size : size;
  }

  /// A letter and a decimal number, such as `R12`.
  std::uint64_t lettered_decimal(const char* what) { return decimal_from(at_ + 1, what); }

  /// With or without `0x`.
  std::uint64_t hex(const char* what) {
    const char* const digits = at_[0] == '0' && (at_[1] == 'x' || at_[1] == 'X') ? at_ + 2 : at_;
    const char* stop = digits;
    std::uint64_t value = 0;
    for (unsigned digit = 0; (digit = hex_digit(*stop)) < 16; ++stop) value = value << 4U | digit;
    finish(stop != digits && stop - digits <= kMostHexDigits, stop, what);
    return value;
  }

  /// Throws an InputError at this line, which also says so if the file was cut here.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  static constexpr int kMostDecimalDigits = 19;
  static constexpr int kMostHexDigits = 16;
  static const std::array<std::uint8_t, 256> kHexDigits;

  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
  static bool ends_field(char letter) { return static_cast<unsigned char>(letter) <= ' '; }
  static unsigned hex_digit(char letter) { return kHexDigits[static_cast<unsigned char>(letter)]; }

  std::uint64_t decimal_from(const char* digits, const char* what) {
    const char* stop = digits;
    std::uint64_t value = 0;
    for (; is_digit(*stop); ++stop) value = value * 10 + (*stop - '0');
    finish(stop != digits && stop - digits <= kMostDecimalDigits, stop, what);
    return value;
  }

  void finish(bool valid, const char* stop, const char* what) {
    if (!valid || !ends_field(*stop)) expected(what);
    at_ = stop;
    skip_blanks();
  }

  void skip_blanks() {
    while (*at_ == ' ' || *at_ == '\t') ++at_;
  }

  [[noreturn]] void expected(const char* what) const;

  const char* at_;
  const char* end_;
  const TextSource* source_;
};

}  // namespace smemsim::sass
