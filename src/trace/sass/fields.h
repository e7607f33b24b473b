#pragma once

#include <cstdint>
#include <string_view>

#include "src/trace/sass/digits.h"
#include "src/trace/text_source.h"

namespace smemsim::sass {

/// Reads the blank-separated fields of a line from left to right. `what` names a field for error messages.
///
/// Recordings have billions of fields. A short number that one space follows, as tools write them, is read
/// inline and without bounds checks, thanks to TextSource's slack; any other takes the general way.
class Fields {
 public:
  /// `rest` must reach to the end of the source's latest line.
  Fields(std::string_view rest, const TextSource& source)
      : at_(rest.data()), end_(rest.data() + rest.size()), source_(&source) {}

  /// Where the next field starts.
  const char* position() {
    while (*at_ <= ' ' && (*at_ == ' ' || *at_ == '\t')) ++at_;
    return at_;
  }
  bool done() { return position() == end_; }
  bool at_number() { return is_digit(*position()) || (*at_ == '-' && is_digit(at_[1])); }

  std::string_view word(const char* what);

  std::uint64_t decimal(const char* what) {
    if (is_digit(at_[0]) && at_[1] == ' ') return take(at_ + 1, at_[0] - '0');
    const std::uint64_t characters = eight_characters(at_);
    const unsigned count = leading_digits<10>(characters);
    if (count == 0 || at_[count] != ' ') return take(read_any(*this, Form::kDecimal, what));
    return take(at_ + count, value_of_digits<10>(characters, count));
  }

  /// A negative number wraps around.
  std::uint64_t signed_decimal(const char* what) {
    // The sign is read as a leading zero, which takes no branch.
    const std::uint64_t negative = *at_ == '-' ? 1 : 0;
    const std::uint64_t characters = eight_characters(at_) + negative * ('0' - '-');
    const unsigned count = leading_digits<10>(characters);
    if (count <= negative || at_[count] != ' ') return take(read_any(*this, Form::kSigned, what));
    return take(at_ + count, (value_of_digits<10>(characters, count) ^ -negative) + negative);
  }

  /// With or without `0x`.
  std::uint64_t hex(const char* what) {
    const char* digits = at_[0] == '0' && at_[1] == 'x' ? at_ + 2 : at_;
    if (eight_characters(digits) == in_each_byte('0')) digits += 8;
    const std::uint64_t characters = eight_characters(digits);
    const unsigned count = leading_digits<16>(characters);
    if (count == 0 || digits[count] != ' ') return take(read_any(*this, Form::kHex, what));
    return take(digits + count, value_of_digits<16>(characters, count));
  }

  /// Moves past `text` if the line goes on with exactly that. It must be shorter than TextSource's slack.
  bool skip(std::string_view text) {
    if (std::memcmp(at_, text.data(), text.size()) != 0) return false;
    at_ += text.size();
    return true;
  }

  /// Throws an InputError at this line, which also says so if the file was cut here.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  enum class Form { kDecimal, kSigned, kHex };
  struct Number {
    const char* next;
    std::uint64_t value;
  };

  static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
  /// Works on a copy, so that the caller's own can stay in registers.
  static Number read_any(Fields fields, Form form, const char* what);

  std::uint64_t take(const char* space, std::uint64_t value) { return take({space + 1, value}); }
  std::uint64_t take(Number number) {
    at_ = number.next;
    return number.value;
  }

  const char* at_;
  const char* end_;
  const TextSource* source_;
};

}  // namespace smemsim::sass
