#pragma once

#include <cstdint>

#include "src/advise/xor_map.h"

namespace smemsim::advise {

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

/// Unused bytes after every row. A negative number takes as many from its end, which nothing may touch.
struct Padding {
  std::uint32_t row_bytes = 0;
  std::int32_t bytes = 0;  ///< 0 for none

  std::uint32_t new_row_bytes() const { return row_bytes + bytes; }

  bool operator==(const Padding&) const = default;
};

/// Where the bytes of one region go: their offsets from `origin` are padded, then XORed.
struct AddressMap {
  Address origin = 0;
  Padding padding{};
  XorMap xors{};

  bool pads() const { return padding.bytes != 0; }
  bool unpads() const { return padding.bytes < 0; }
  bool is_identity() const { return !pads() && xors.empty(); }

  Address operator()(Address address) const;
  void apply(PerLane<Address>& addresses) const;

  /// Whether the byte gets a place: it lies at or past the origin, and in no pad that is taken out.
  bool keeps(Address address) const {
    return address >= origin &&
           (!unpads() || (address - origin) % padding.row_bytes < padding.new_row_bytes());
  }
  /// The end of the room needed for the bytes that used to end at `old_end`.
  std::uint64_t end_for(Address old_end) const;
  /// Whether each aligned piece of `bytes` stays aligned, in one piece and in order.
  bool keeps_whole(unsigned bytes) const;

  bool operator==(const AddressMap&) const = default;
};

}  // namespace smemsim::advise
