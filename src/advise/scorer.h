#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "src/advise/address_map.h"
#include "src/advise/pattern.h"

namespace smemsim::advise {

/// A pattern, and the number of accesses that it stands for.
struct Weighted {
  const Pattern* pattern = nullptr;
  std::uint64_t weight = 0;
};

/// The patterns that are enough to search on.
inline constexpr std::size_t kSampleSize = 128;

std::vector<Weighted> weighted_by_count(std::span<const Pattern* const> patterns);
/// At most `size` patterns that stand for all: each is drawn in proportion to its count.
std::vector<Weighted> sample_of(std::span<const Pattern* const> patterns, std::size_t size);

/// Prices maps with the chip's own resolver. A map's excess is its wavefronts beyond the floor.
class Scorer {
 public:
  Scorer(const Parameters& chip, std::vector<Weighted> patterns)
      : counter_(chip), patterns_(std::move(patterns)) {}

  AccessCost cost(const Access& access, const AddressMap& map);
  std::uint32_t excess(const Pattern& pattern, const AddressMap& map);

  /// Gives up, and returns nothing, as soon as it is known to be over `limit`.
  std::optional<std::uint64_t> excess_within(std::uint64_t limit, const AddressMap& map);
  std::uint64_t excess(const AddressMap& map) { return excess_within(UINT64_MAX, map).value_or(UINT64_MAX); }

  const std::vector<Weighted>& patterns() const { return patterns_; }

 private:
  AccessCounter counter_;
  Instruction moved_;
  std::vector<Weighted> patterns_;
};

}  // namespace smemsim::advise
