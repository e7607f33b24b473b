#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "models/logic/instruction.h"

namespace smemsim::accelsim {

/// Numbers of general registers. No real instruction has more than kMost; further ones are dropped.
class Registers {
 public:
  static constexpr unsigned kMost = 15;
  static constexpr unsigned kZero = 255;

  void add(unsigned number) {
    if (size_ < kMost) numbers_[size_++] = number;
  }
  const std::uint8_t* begin() const { return numbers_.data(); }
  const std::uint8_t* end() const { return numbers_.data() + size_; }
  bool empty() const { return size_ == 0; }

 private:
  std::array<std::uint8_t, kMost> numbers_{};
  std::uint8_t size_ = 0;
};

/// Turns what a warp does between its shared accesses into the `dep` and `gap` of the next one.
///
/// A warp issues in order, so an instruction that needs a loaded register holds up everything after it.
/// That carries a dependency through any chain of other instructions without following the chain.
class Scoreboard {
 public:
  /// The warp reads or overwrites these.
  void use(const Registers& registers) {
    for (const std::size_t number : registers) {
      if (number < producers_.size()) needed_ = std::max(needed_, producers_[number]);
    }
  }

  void issue_other() { ++gap_; }

  /// Issues an access or a barrier and tells it what to wait for.
  void issue(InstructionHeader& header) {
    ++issued_;
    header.dep = needed_ > awaited_ ? issued_ - needed_ : 0;
    header.gap = gap_;
    awaited_ = needed_;
    gap_ = 0;
    if (header.op.kind == OpKind::kAsyncCopy) latest_copy_ = issued_;
  }

  /// The latest access returns its result in these.
  void produce(const Registers& registers) {
    for (const std::size_t number : registers) {
      if (number >= producers_.size()) producers_.resize(number + 1);
      producers_[number] = issued_;
    }
  }

  void commit_copies() {
    if (copy_groups_.size() == kMostCopyGroups) copy_groups_.erase(copy_groups_.begin());
    copy_groups_.push_back(latest_copy_);
  }

  /// The warp waits until at most `pending` groups of copies are under way.
  void await_copies(std::uint64_t pending) {
    if (pending >= copy_groups_.size()) return;
    needed_ = std::max(needed_, copy_groups_[copy_groups_.size() - 1 - pending]);
  }

  /// Frees the tables of a warp that is not expected to go on.
  void retire() {
    producers_ = std::vector<Sequence>();
    copy_groups_ = std::vector<Sequence>();
  }

 private:
  static constexpr std::size_t kMostCopyGroups = 64;
  /// Counts the warp's accesses and barriers from 1; 0 is none.
  using Sequence = std::uint32_t;

  /// By register. It grows on demand, since a raw trace keeps all warps of a grid open at once.
  std::vector<Sequence> producers_;
  std::vector<Sequence> copy_groups_;  ///< the last copy of each
  Sequence issued_ = 0;
  Sequence needed_ = 0;
  Sequence awaited_ = 0;
  Sequence latest_copy_ = 0;
  std::uint32_t gap_ = 0;
};

}  // namespace smemsim::accelsim
