#pragma once

#include <array>
#include <limits>
#include <vector>

#include "models/logic/bank_map.h"
#include "models/logic/lane_loops.h"

namespace smemsim {

/// The row that each bank opens in one pass. A bank has one address port, so it cannot hold two.
/// Banks are kept in groups of 32, so that the loops over lanes serve for them too.
class RowSelect {
 public:
  static constexpr Row kIdle = std::numeric_limits<Row>::max();

  Row row(std::size_t bank) const { return rows_[bank]; }
  bool idle(std::size_t bank) const { return rows_[bank] == kIdle; }

  /// Makes all banks idle.
  void clear(unsigned banks) {
    groups_ = 0;
    do {
      for (std::size_t bank = 0; bank < kWarpSize; ++bank) rows_[groups_ * kWarpSize + bank] = kIdle;
      open_[groups_++] = 0;
    } while (groups_ * kWarpSize < banks);
  }
  /// Opens a row, in place of any that was opened before.
  void open(std::size_t bank, Row row) { rows_[bank] = row; }
  /// Call after the last `open`. Returns how many banks are open.
  unsigned settle() {
    unsigned count = 0;
    for (std::size_t group = 0; group < groups_; ++group) {
      open_[group] = ~lanes_where([&](unsigned bank) { return idle(group * kWarpSize + bank); });
      count += lane_count(open_[group]);
    }
    return count;
  }

  /// Calls `visit(first_bank, open)` for each group; bit i of `open` stands for bank `first_bank + i`.
  template <class Visit>
  void for_groups(const Visit& visit) const {
    for (std::size_t group = 0; group < groups_; ++group) visit(group * kWarpSize, open_[group]);
  }
  /// In ascending order. For probes: it allocates.
  std::vector<unsigned> open_banks() const {
    std::vector<unsigned> banks;
    banks.reserve(groups_ * kWarpSize);
    for_groups([&](unsigned first_bank, LaneMask open) {
      for (const unsigned bank : Lanes(open)) banks.push_back(first_bank + bank);
    });
    return banks;
  }

 private:
  std::size_t groups_ = 0;
  std::array<LaneMask, kMaxBanks / kWarpSize> open_{};
  alignas(32) std::array<Row, kMaxBanks> rows_{};
};

}  // namespace smemsim
