#include "src/trace/sass/fields.h"

#include <fmt/core.h>

#include "src/support/text.h"

namespace smemsim::sass {

constexpr std::array<std::uint8_t, 256> Fields::kHexDigits = [] {
  std::array<std::uint8_t, 256> digits{};
  digits.fill(0xff);
  for (std::uint8_t value = 0; value < 16; ++value) {
    digits[static_cast<unsigned char>("0123456789abcdef"[value])] = value;
    digits[static_cast<unsigned char>("0123456789ABCDEF"[value])] = value;
  }
  return digits;
}();

void Fields::fail(const std::string& cause) const {
  source_->fail(source_->line_was_ended() ? cause : "the file is cut inside this line: " + cause);
}

void Fields::expected(const char* what) const {
  if (done()) fail(fmt::format("the line ends before {}", what));
  const std::string_view rest(at_, end_ - at_);
  fail(fmt::format("expected {}, found {}", what, in_quotes(rest.substr(0, rest.find_first_of(" \t")))));
}

}  // namespace smemsim::sass
