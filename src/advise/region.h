#pragma once

#include <vector>

#include "src/advise/profile.h"

namespace smemsim::advise {

/// A range of addresses that gets one map. No access reaches both into it and outside it, so the costs of
/// regions add up.
struct Region {
  Address begin = 0;
  Address end = 0;
  Address earliest = 0;  ///< its tile may start as low as this, with bytes that are never touched
  /// The array that it lies in. Of several, only their names are given; of none, nothing.
  SharedArray array{};
  std::vector<const Pattern*> patterns{};
  unsigned widest_access = 1;  ///< in bytes
  bool is_dynamic = false;     ///< its array is `extern`, and gets its size from the launch

  /// The parts that engines use. If there are any, the region keeps its layout and can only move as a whole.
  std::vector<ByteRange> engine_parts{};
  unsigned alignment = 1;  ///< it can move by a multiple of this

  /// Whether a tensor map or a descriptor must change with its layout.
  bool needs_descriptor_change() const { return !engine_parts.empty(); }
  /// The places that access it, as rising indices into Profile::places.
  std::vector<std::size_t> places() const;
  bool contains(Address address) const { return address >= begin && address < end; }
  bool is_whole_array() const { return begin == array.offset && end - begin == array.bytes; }
  /// The length of a row, if the region is an array declared with several dimensions; else 0.
  std::uint32_t declared_row_bytes() const;
  /// The size of the elements that a map must keep whole; 1 if they are unknown, or larger than any vector.
  unsigned whole_element_bytes() const;
  /// The smallest piece that may move: whole accesses and whole elements.
  unsigned piece_bytes() const;

  /// The bytes at the end of each row that look like a pad: nothing touches them, and they are no more than
  /// the rest of the row, all of which is used.
  std::uint32_t pad_bytes(Address origin, std::uint32_t row_bytes) const;

  /// Takes in a region that does not begin before this one.
  void extend(const Region& next);
};

/// By address: each array, and each stretch between arrays that is accessed. Arrays that overlap, or that
/// one access touches together, form one region.
std::vector<Region> regions_of(const Profile& profile);

/// Cuts a region wherever no access crosses, since one tile may end there and another begin. Where that
/// gives many pieces, neighbours with accesses of the same shapes stay together.
std::vector<Region> likely_tiles(const Region& region);

}  // namespace smemsim::advise
