#include "models/logic/bank_map.h"

namespace smemsim {

BankMap::BankMap(const BankParameters& banks)
    : banks_(banks.count),
      columns_(banks.row_bytes() / kWordBytes),
      chunk_words_(banks.interleave() / kWordBytes),
      bank_shift_(std::countr_zero(banks.width_bytes / kWordBytes)),
      plain_(std::has_single_bit(banks.count) && banks.interleave() == banks.width_bytes) {}

Column BankMap::column_of(Address address) const {
  const unsigned word = address / kWordBytes % columns_;
  const unsigned chunk = word / chunk_words_;
  return first_column(chunk % banks_) + chunk / banks_ * chunk_words_ + word % chunk_words_;
}

void BankMap::place(const PerLane<Address>& __restrict address, unsigned word, Row first_row,
                    Placement& __restrict placement) const {
  if (plain_) {
    const unsigned row_shift = std::countr_zero(columns_);
    const unsigned bank_shift = bank_shift_;
    const unsigned column_mask = columns_ - 1;
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const unsigned index = address[lane] / kWordBytes + word;
      placement.row[lane] = first_row + (index >> row_shift);
      placement.column[lane] = index & column_mask;
      placement.bank[lane] = (index & column_mask) >> bank_shift;
    }
    return;
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const Address at = address[lane] + word * kWordBytes;
    placement.row[lane] = first_row + row_of(at);
    placement.column[lane] = column_of(at);
    placement.bank[lane] = bank_at(placement.column[lane]);
  }
}

}  // namespace smemsim
