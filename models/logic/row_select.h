#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "models/logic/bank_map.h"

namespace smemsim {

/// The row that each bank opens in one pass. A bank has one address port, so it cannot hold two.
class RowSelect {
 public:
  static constexpr Row kIdle = std::numeric_limits<Row>::max();

  RowSelect() { rows_.fill(kIdle); }

  Row row(unsigned bank) const { return rows_[bank]; }
  bool idle(unsigned bank) const { return rows_[bank] == kIdle; }
  /// The banks that are not idle, in the order in which they were claimed.
  std::span<const std::uint16_t> open_banks() const { return {open_.data(), open_count_}; }

  /// Opens `row` if the bank is idle. Returns whether the bank is now on that row.
  bool claim(unsigned bank, Row row) {
    if (idle(bank)) {
      rows_[bank] = row;
      open_[open_count_++] = static_cast<std::uint16_t>(bank);
    }
    return rows_[bank] == row;
  }

  void clear() {
    for (const unsigned bank : open_banks()) rows_[bank] = kIdle;
    open_count_ = 0;
  }

 private:
  std::array<Row, kMaxBanks> rows_{};
  std::array<std::uint16_t, kMaxBanks> open_{};
  std::size_t open_count_ = 0;
};

}  // namespace smemsim
