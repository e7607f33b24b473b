#pragma once

#include <cstdint>

namespace smemsim {

/// A 16-bit floating-point format. C++20 has no such type.
struct ShortFloat {
  int fraction_bits;

  double decode(std::uint16_t bits) const;
  /// Rounds to nearest, ties to even.
  std::uint16_t encode(double value) const;
};

inline constexpr ShortFloat kHalf{10};
inline constexpr ShortFloat kBfloat{7};

}  // namespace smemsim
