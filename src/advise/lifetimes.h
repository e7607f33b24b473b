#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "src/advise/engine_operand.h"
#include "src/advise/pattern.h"

namespace smemsim::advise {

/// For each place in a kernel, the epochs in which the data that it writes or reads must be kept. An epoch
/// ends at a barrier of the whole block, and they are counted on from block to block.
class Lifetimes {
 public:
  bool is_known() const { return is_known_; }
  /// Sorts the places into sets that are never alive together, in the order of their first epochs. If the
  /// sets begin in different blocks, they are one: a trace may write out the same code for each block.
  std::vector<std::vector<std::size_t>> apart_in_time(std::span<const std::size_t> places) const;

 private:
  friend class LifetimeTracker;

  struct Epochs {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
  };

  bool is_known_ = true;
  std::vector<std::vector<Epochs>> by_place_;  ///< rising, with gaps between them
  std::vector<std::uint32_t> block_starts_;
};

/// Follows a kernel epoch by epoch. Within one, only the order of a warp's own accesses counts, and wherever
/// that leaves a doubt, data lives longer.
class LifetimeTracker {
 public:
  void begin_block();
  void pass_barrier();
  void access(const Access& access, unsigned warp, std::size_t place);
  void use(const EngineOperand& operand, OpKind kind, unsigned warp);
  /// The warp has waited for all its commands of this kind.
  void finish(OpKind kind, unsigned warp);
  /// The order or the places can no longer be told.
  void give_up() { lifetimes_.is_known_ = false; }

  Lifetimes take() { return std::move(lifetimes_); }

 private:
  /// The epoch of a unit's last write, and in the low bits its writer.
  using Stamp = std::uint32_t;

  template <unsigned Units>
  void follow(const Access& access, unsigned warp, std::size_t place);
  std::span<Stamp> stamps(Address begin, Address end);
  void count_in_bytes();
  /// The earliest epoch in which what the warp finds in these bytes may have been written.
  std::uint32_t written_since(std::span<const Stamp> bytes, unsigned warp) const;
  void keep_alive(std::size_t place, std::uint32_t since);
  void count_entry();

  Lifetimes lifetimes_;
  std::uint32_t epoch_ = 0;
  std::size_t entries_ = 0;
  unsigned unit_bits_ = 2;  ///< a unit is a word until something narrower is written, and then a byte
  std::vector<Stamp> stamps_;
  std::set<std::tuple<OpKind, unsigned, std::size_t>> unfinished_;  ///< kind, warp and place
};

}  // namespace smemsim::advise
