#include "src/advise/candidates.h"

#include <map>
#include <numeric>
#include <set>

namespace smemsim::advise {
namespace {

constexpr std::size_t kLaneDistances = 5;
constexpr std::size_t kAccessDistances = 3;

using Tally = std::map<std::uint32_t, std::uint64_t>;

template <class Value>
void add_once(std::vector<Value>& values, const Value& value) {
  if (std::ranges::find(values, value) == values.end()) values.push_back(value);
}

/// A warp that covers several rows steps to the next at lane 1, 2, 4, 8 or 16, or where the row ends.
Tally distances_between_lanes(std::span<const Weighted> patterns) {
  Tally tally;
  for (const auto& [pattern, weight] : patterns) {
    for (const unsigned lane : Lanes(pattern->lanes)) {
      for (unsigned apart = 1; lane + apart < kWarpSize; apart *= 2) {
        if (!has_lane(pattern->lanes, lane + apart)) continue;
        const auto [low, high] = std::minmax(pattern->address[lane], pattern->address[lane + apart]);
        if (high - low > apart * pattern->op.bytes) tally[high - low] += weight;
      }
    }
  }
  return tally;
}

Tally distances_between_accesses(const Region& region) {
  std::map<std::pair<OpKind, unsigned>, std::set<Address>> starts;
  for (const Pattern* pattern : region.patterns)
    starts[{pattern->op.kind, pattern->op.bytes}].insert(pattern->begin());
  Tally tally;
  for (const auto& [kind, addresses] : starts) {
    for (auto next = std::next(addresses.begin()); next != addresses.end(); ++next)
      ++tally[*next - *std::prev(next)];
  }
  return tally;
}

void add_commonest(std::vector<std::uint32_t>& rows, Tally tally, std::size_t most, unsigned multiple_of) {
  std::erase_if(tally, [&](const auto& entry) { return entry.first % multiple_of != 0; });
  for (; most != 0 && !tally.empty(); --most) {
    const auto commonest = std::ranges::max_element(tally, {}, &Tally::value_type::second);
    add_once(rows, commonest->first);
    tally.erase(commonest);
  }
}

XorMap with_bits_exchanged(const XorMap& map, unsigned low, unsigned high, const BitRange& bits) {
  XorMap result = map;
  for (unsigned source = bits.first; source < bits.end; ++source) {
    const Address image = map(1U << source);
    if (((image >> low ^ image >> high) & 1) == 0) continue;
    result.toggle(source, low);
    result.toggle(source, high);
  }
  return result;
}

}  // namespace

std::vector<Address> likely_origins(const Region& region, const BankParameters& banks) {
  std::vector<Address> origins;
  const auto add = [&](Address address) {
    if (address > region.array.offset)
      address -= (address - region.array.offset) % region.whole_element_bytes();
    add_once(origins, address - address % region.widest_access);
  };
  const Address row_start = region.begin - region.begin % std::bit_floor(banks.row_bytes());
  if (region.begin - region.earliest < region.end - region.begin) add(region.earliest);
  if (row_start >= region.earliest) add(row_start);
  add(region.begin);
  return origins;
}

std::vector<std::uint32_t> likely_rows(const Region& region, std::span<const Weighted> patterns) {
  std::vector<std::uint32_t> rows;
  if (region.declared_row_bytes() != 0) rows.push_back(region.declared_row_bytes());
  add_commonest(rows, distances_between_lanes(patterns), kLaneDistances, region.piece_bytes());
  add_commonest(rows, distances_between_accesses(region), kAccessDistances, region.piece_bytes());
  return rows;
}

std::vector<Padding> pitches(const Region& region, Address origin, std::uint32_t row_bytes,
                             const BankParameters& banks) {
  const int step = static_cast<int>(region.piece_bytes());
  const int full_turn = std::lcm(static_cast<int>(banks.row_bytes()), step);
  std::vector<Padding> result;
  // Pitches a full turn apart use the same banks.
  const int least = -static_cast<int>(region.pad_bytes(origin, row_bytes));
  for (int bytes = least; bytes < least + full_turn; bytes += step) {
    if (bytes != 0) result.push_back({row_bytes, bytes});
  }
  return result;
}

std::vector<Padding> paddings(const Region& region, Address origin, std::span<const std::uint32_t> rows,
                              const Parameters& chip) {
  const unsigned step = region.piece_bytes();
  const std::uint64_t size = region.end - region.earliest;
  std::vector<std::uint64_t> lengths(rows.begin(), rows.end());
  for (const std::uint64_t row : rows) add_once(lengths, std::lcm(row, phase_bytes(chip)));
  for (std::uint64_t length = step; length < size; length *= 2) add_once(lengths, length);
  std::erase_if(lengths, [&](std::uint64_t length) { return length >= size; });

  std::vector<Padding> result;
  for (const std::uint64_t length : lengths) {
    for (const Padding& padding : pitches(region, origin, length, chip.banks)) result.push_back(padding);
  }
  std::ranges::stable_sort(result, {}, &Padding::bytes);
  return result;
}

BitRange bits_of(const Region& region, const AddressMap& map, const BankParameters& banks) {
  const unsigned row_end = std::bit_width(banks.row_bytes() - 1);
  const unsigned end = std::bit_width(map.end_for(region.end) - map.origin - 1);
  return {static_cast<unsigned>(std::countr_zero(region.piece_bytes())), row_end, std::max(row_end, end)};
}

std::vector<Swizzle> swizzles(const BitRange& bits) {
  std::vector<Swizzle> result;
  for (unsigned width = 1; bits.first + width <= bits.row_end; ++width) {
    for (unsigned base = bits.first; base + width <= bits.row_end; ++base) {
      for (unsigned upper = base + width; upper + width <= bits.end; ++upper) {
        const int shift = static_cast<int>(upper - base);
        result.push_back({width, base, shift});
        if (upper + width <= bits.row_end) result.push_back({width, base, -shift});
      }
    }
  }
  return result;
}

std::vector<XorMap> neighbours(const XorMap& map, const BitRange& bits) {
  std::vector<XorMap> result;
  for (unsigned target = bits.first; target < bits.row_end; ++target) {
    for (unsigned source = bits.first; source < bits.end; ++source) {
      result.emplace_back(map).toggle(source, target);
      if (source > target) result.push_back(with_bits_exchanged(map, target, source, bits));
    }
  }
  return result;
}

}  // namespace smemsim::advise
