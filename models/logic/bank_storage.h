#pragma once

#include <vector>

#include "models/logic/bank_map.h"
#include "models/logic/wavefront.h"

namespace smemsim {

/// Rows needed to hold `bytes`.
constexpr unsigned rows_for(const BankParameters& banks, unsigned bytes) {
  return (bytes + banks.row_bytes() - 1) / banks.row_bytes();
}

/// The contents of the banks. They know rows and columns, never lanes or addresses.
class BankStorage {
 public:
  BankStorage(const BankParameters& banks, unsigned bytes);

  /// Each open bank reads its row and then writes its enabled bytes, as the wavefront's action asks.
  void access(Wavefront& wavefront);
  void clear(Row first, unsigned rows);
  Word word(Row row, Column column) const { return words_[row * map_.columns() + column]; }
  const BankMap& map() const { return map_; }

 private:
  /// Calls `visit(column, cell)` for each word of each open row.
  template <class Visit>
  void for_open_cells(const RowSelect& select, const Visit& visit);

  BankMap map_;
  std::vector<Word> words_;
};

}  // namespace smemsim
