#include "models/logic/short_float.h"

#include <algorithm>
#include <cmath>

namespace smemsim {
namespace {

constexpr int kSign = 0x8000;
constexpr int kMagnitude = 0x7FFF;

int top_exponent(int fraction_bits) { return kMagnitude >> fraction_bits; }

/// The power of two that the last bit of a subnormal stands for.
int least_scale(int fraction_bits) { return 1 - top_exponent(fraction_bits) / 2 - fraction_bits; }

}  // namespace

double ShortFloat::decode(std::uint16_t bits) const {
  const int one = 1 << fraction_bits;
  const int exponent = (bits & kMagnitude) >> fraction_bits;
  const int fraction = bits % one;
  double value = std::ldexp(exponent == 0 ? fraction : one + fraction,
                            least_scale(fraction_bits) + std::max(exponent - 1, 0));
  if (exponent == top_exponent(fraction_bits)) value = fraction == 0 ? INFINITY : NAN;
  return (bits & kSign) != 0 ? -value : value;
}

std::uint16_t ShortFloat::encode(double value) const {
  if (std::isnan(value)) return kMagnitude;
  const int infinity = top_exponent(fraction_bits) << fraction_bits;
  int magnitude = value == 0 ? 0 : infinity;
  if (value != 0 && !std::isinf(value)) {
    const int scale = std::max(std::ilogb(value) - fraction_bits, least_scale(fraction_bits));
    // The leading one of a normal number carries into the exponent field.
    const auto significand = static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), -scale)));
    magnitude = std::min(((scale - least_scale(fraction_bits)) << fraction_bits) + significand, infinity);
  }
  return static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? kSign : 0));
}

}  // namespace smemsim
