#pragma once

#include <cstdint>

#include "models/logic/lanes.h"
#include "models/logic/parameters.h"

namespace smemsim {

using Row = std::uint32_t;

/// A 32-bit word's place across a row of the banks: bank 0's words, then bank 1's, and so on.
using Column = std::uint32_t;
inline constexpr unsigned kMaxColumns = kMaxBanks * kMaxBankBytes / kWordBytes;

/// Where one word of each lane's access lies.
struct Placement {
  PerLane<Row> row;
  PerLane<std::uint16_t> column;
  PerLane<std::uint16_t> bank;
};

/// Maps addresses to banks and rows. Consecutive chunks of `interleave` bytes go to consecutive banks; where
/// a bank is wider than a chunk (Kepler's 4-byte mode), the chunks go round the banks several times to fill
/// one row.
class BankMap {
 public:
  explicit BankMap(const BankParameters& banks);

  unsigned columns() const { return columns_; }
  unsigned words_per_bank() const { return 1U << bank_shift_; }

  Row row_of(Address address) const { return address / kWordBytes / columns_; }
  Column column_of(Address address) const;
  unsigned bank_of(Address address) const { return bank_at(column_of(address)); }
  unsigned bank_at(Column column) const { return column >> bank_shift_; }
  Column first_column(unsigned bank) const { return bank << bank_shift_; }

  /// Places word `word` of every lane, active or not, in an allocation that starts at `first_row`.
  void place(const PerLane<Address>& address, unsigned word, Row first_row, Placement& placement) const;

 private:
  unsigned banks_;
  unsigned columns_;
  unsigned chunk_words_;
  unsigned bank_shift_;
  bool plain_;  ///< rows and columns are bit fields of the address
};

}  // namespace smemsim
