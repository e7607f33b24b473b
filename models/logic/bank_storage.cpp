#include "models/logic/bank_storage.h"

#include <algorithm>

namespace smemsim {

BankStorage::BankStorage(const BankParameters& banks, unsigned bytes)
    : map_(banks), words_(std::size_t{rows_for(banks, bytes)} * map_.columns()) {}

void BankStorage::access(Wavefront& wavefront) {
  const auto for_open_words = [&, map = map_, words = words_.data()](const auto& visit) {
    for (unsigned word = 0; word < map.words_per_bank(); ++word) {
      for (const unsigned bank : wavefront.select.open_banks()) {
        const Column column = map.first_column(bank) + word;
        visit(column, words[wavefront.select.row(bank) * map.columns() + column]);
      }
    }
  };
  if (wavefront.reads()) {
    for_open_words([&](Column column, Word cell) { wavefront.read_data[column] = cell; });
  }
  if (wavefront.writes()) {
    for_open_words([&](Column column, Word& cell) {
      cell = merge_bytes(cell, wavefront.write_data[column], wavefront.enables[column]);
    });
  }
}

void BankStorage::clear(Row first, unsigned rows) {
  std::fill_n(words_.data() + first * map_.columns(), rows * map_.columns(), 0);
}

}  // namespace smemsim
