#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "models/crossbar/wavefront_sequencer.h"

namespace smemsim::advise {

/// All that decides the cost of an access.
struct Access {
  Operation op{};
  LaneMask lanes = 0;
  PerLane<Address> address{};  ///< other lanes repeat the lowest of `lanes`, so that all are in range
  /// Of a copy that has one: its global addresses, moved down as far as leaves its cost the same.
  std::vector<Address> source{};

  /// `instruction` has an active lane.
  static Access of(const Instruction& instruction, const BankParameters& banks);
  void copy_to(Instruction& instruction) const;

  Address begin() const { return std::ranges::min(address); }
  Address end() const { return std::ranges::max(address) + op.bytes; }
  std::size_t hash() const;
  bool operator==(const Access&) const = default;
};

/// An access, and how often a kernel makes it.
struct Pattern : Access {
  std::uint64_t count = 0;
  std::size_t place = 0;  ///< where it first appears: an index into Profile::places
  AccessCost floor{};     ///< what no layout can go below

  struct Share {
    std::size_t place = 0;
    std::uint64_t count = 0;
  };
  /// Each place that makes it. A kernel with very many places has only some of them here.
  std::vector<Share> shares{};
  bool is_wmma = false;  ///< at any of them
};

/// Counts an access as if each of its addresses had banks of its own. That leaves the phases, and the lanes
/// that take turns at one address.
class FloorCounter {
 public:
  explicit FloorCounter(const Parameters& parameters);

  AccessCost cost(const Access& access);

 private:
  AccessCounter counter_;
  Instruction spread_;
};

}  // namespace smemsim::advise
