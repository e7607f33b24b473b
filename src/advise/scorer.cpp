#include "src/advise/scorer.h"

namespace smemsim::advise {

std::vector<Weighted> weighted_by_count(std::span<const Pattern* const> patterns) {
  std::vector<Weighted> all;
  all.reserve(patterns.size());
  for (const Pattern* pattern : patterns) all.push_back({pattern, pattern->count});
  return all;
}

std::vector<Weighted> sample_of(std::span<const Pattern* const> patterns, std::size_t size) {
  if (patterns.size() <= size) return weighted_by_count(patterns);
  // In a kernel's own order, evenly spaced draws could keep hitting the same line of a loop.
  std::vector<std::pair<std::size_t, const Pattern*>> shuffled;
  std::uint64_t accesses = 0;
  for (const Pattern* pattern : patterns) {
    shuffled.emplace_back(pattern->hash(), pattern);
    accesses += pattern->count;
  }
  std::ranges::stable_sort(shuffled, {}, [](const auto& entry) { return entry.first; });

  const std::uint64_t step = round_up(accesses, size) / size;
  std::vector<Weighted> sample;
  std::uint64_t passed = 0;
  for (const auto& [hash, pattern] : shuffled) {
    const std::uint64_t draws = (passed + pattern->count) / step - passed / step;
    if (draws != 0) sample.push_back({pattern, draws * step});
    passed += pattern->count;
  }
  return sample;
}

AccessCost Scorer::cost(const Access& access, const AddressMap& map) {
  access.copy_to(moved_);
  map.apply(moved_.address);
  return counter_.cost(moved_);
}

std::uint32_t Scorer::excess(const Pattern& pattern, const AddressMap& map) {
  return std::max(cost(pattern, map).wavefronts, pattern.floor.wavefronts) - pattern.floor.wavefronts;
}

std::optional<std::uint64_t> Scorer::excess_within(std::uint64_t limit, const AddressMap& map) {
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < patterns_.size(); ++index) {
    sum += patterns_[index].weight * excess(*patterns_[index].pattern, map);
    if (sum <= limit) continue;
    // What ruled out this map is likely to rule out the next.
    std::swap(patterns_[index], patterns_[index / 2]);
    return std::nullopt;
  }
  return sum;
}

}  // namespace smemsim::advise
