#include "models/logic/bank_storage.h"

#include <algorithm>

namespace smemsim {

BankStorage::BankStorage(const BankParameters& banks, unsigned bytes)
    : map_(banks), words_(std::size_t{rows_for(banks, bytes)} * map_.columns()) {}

template <class Visit>
void BankStorage::for_open_cells(const RowSelect& select, const Visit& visit) {
  const unsigned columns = map_.columns();
  const unsigned words_per_bank = map_.words_per_bank();
  select.for_groups([&](unsigned first_bank, LaneMask open) {
    PerLane<unsigned> row_start;
    for (unsigned bank = 0; bank < kWarpSize; ++bank)
      row_start[bank] = select.row(std::size_t{first_bank} + bank) * columns;
    Word* const cells = words_.data();
    if (words_per_bank == 1) {
      return for_lanes(open, [&](std::size_t bank) {
        visit(first_bank + bank, (cells + first_bank + bank)[row_start[bank]]);
      });
    }
    for (const unsigned bank : Lanes(open)) {
      const Column first = map_.first_column(first_bank + bank);
      for (Column column = first; column < first + words_per_bank; ++column)
        visit(column, cells[row_start[bank] + column]);
    }
  });
}

void BankStorage::access(Wavefront& wavefront) {
  if (wavefront.reads()) {
    for_open_cells(wavefront.select,
                   [&](std::size_t column, Word cell) { wavefront.read_data[column] = cell; });
  }
  if (wavefront.writes()) {
    for_open_cells(wavefront.select, [&](std::size_t column, Word& cell) {
      cell = merge_bytes(cell, wavefront.write_data[column], wavefront.enables[column]);
    });
  }
}

void BankStorage::clear(Row first, unsigned rows) {
  std::fill_n(words_.data() + first * map_.columns(), rows * map_.columns(), 0);
}

}  // namespace smemsim
