#pragma once

#include <cstdint>
#include <limits>

namespace smemsim {

using Cycle = std::uint64_t;
inline constexpr Cycle kNever = std::numeric_limits<Cycle>::max();

/// The cycles from `from` up to, but not including, `to`.
struct CycleWindow {
  Cycle from = 0;
  Cycle to = 0;

  static constexpr CycleWindow always() { return {0, kNever}; }
  constexpr bool contains(Cycle cycle) const { return from <= cycle && cycle < to; }
};

}  // namespace smemsim
