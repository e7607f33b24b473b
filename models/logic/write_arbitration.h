#pragma once

#include "models/logic/wavefront.h"

namespace smemsim {

/// Memory as it stands once every earlier wavefront has written.
class MemoryView {
 public:
  virtual ~MemoryView() = default;
  virtual Word latest(Row row, Column column) const = 0;
};

/// The lanes of a store that share their address with a lane of a different value.
LaneMask racing_lanes(const Instruction& store);

/// Turns the granted lanes of a writing pass into one word and its byte enables for each column.
/// It sees one pass at a time, so where lanes of several phases store to one address, the last phase wins.
class WriteArbitration {
 public:
  WriteArbitration(const BankParameters& banks, WritePolicy policy) : map_(banks), policy_(policy) {}

  void arbitrate(Wavefront& wavefront, const MemoryView& memory) const;

 private:
  void merge_stores(Wavefront& wavefront) const;

  BankMap map_;
  WritePolicy policy_;
};

}  // namespace smemsim
