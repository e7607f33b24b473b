#pragma once

#include <vector>

#include "src/advise/address_map.h"
#include "src/advise/profile.h"

namespace smemsim::advise {

/// What limits the layouts of a region, the strictest last.
enum class Consumer : std::uint8_t {
  kWarps,       ///< the kernel's code computes every address, so any map will do
  kWmma,        ///< it takes a pitch
  kDescriptor,  ///< tensor maps and wgmma's descriptors take a swizzle mode
  kFixed,       ///< a plain bulk copy or an mbarrier, or wmma beside a descriptor
  kUnseen,      ///< traffic that the input leaves out may touch it
};

/// Another swizzle mode for a region that tensor copies or wgmma use.
struct ModeChange {
  AddressMap map{};
  Word old_swizzle = 0;
  Word swizzle = 0;
  Word old_row = 0;  ///< the inner side of the boxes, in bytes; 0 if only wgmma uses it
  Word row = 0;
  Word rows = 0;            ///< of the new boxes, if the old ones are cut into several; else 0
  bool is_assumed = false;  ///< a tensor map is not known, so the old mode and row are guesses
};

/// What belongs to one use of a buffer alone.
struct UseSites {
  ByteRange range;
  std::vector<PlaceKey> keys;  ///< rising
  std::deque<Pattern> patterns;
};

/// A range of addresses that gets one map. No access reaches both into it and outside it, so the costs of
/// regions add up. The uses of a reused buffer share addresses, but no access and no data.
struct Region {
  Address begin = 0;
  Address end = 0;
  Address earliest = 0;  ///< its tile may start as low as this, with bytes that are never touched
  /// The array that it lies in. Of several, only their names are given; of none, nothing.
  SharedArray array{};
  std::vector<const Pattern*> patterns{};
  unsigned widest_access = 1;  ///< in bytes
  unsigned unrun_access = 1;   ///< it is at least this, for the sake of code that did not run
  bool is_dynamic = false;     ///< its array is `extern`, and gets its size from the launch

  std::vector<EngineOperand> engine_parts{};
  bool is_exposed = false;          ///< to traffic that was left out
  std::vector<ModeChange> modes{};  ///< those that its engine parts allow, once it has been searched

  unsigned use = 0;  ///< from 1 in a buffer that is reused; else 0
  std::shared_ptr<const UseSites> use_sites{};

  Consumer consumer() const;
  /// Whether a tensor map or a descriptor must change with its layout.
  bool needs_descriptor_change() const { return !engine_parts.empty(); }
  /// Null unless the map is one of `modes`.
  const ModeChange* mode_of(const AddressMap& map) const;
  /// It can move by a multiple of this.
  unsigned alignment() const;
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

  /// The bytes at the end of each row that look like a pad: nothing touches them, and the rest of the row is
  /// all used, twice as long and a multiple of 16 bytes. Columns that other arguments would use often fail
  /// that, or fill a power of two.
  std::uint32_t pad_bytes(Address origin, std::uint32_t row_bytes) const;

  /// An empty region with the same array and use.
  Region part(Address from, Address to) const;
  void add(const Pattern& pattern);
  /// Takes in a region that does not begin before this one.
  void extend(const Region& next);
};

/// Where an array may be cut into regions.
enum class Cuts : std::uint8_t { kUses, kUsesAndTiles };

/// By address: each array, and each stretch between arrays that is accessed. Arrays that overlap, or that
/// one access touches together, form one region.
std::vector<Region> regions_of(const Profile& profile);

/// Cuts a region wherever no access crosses, since one tile may end there and another begin. Where that
/// gives many pieces, neighbours with accesses of the same shapes stay together.
std::vector<Region> likely_tiles(const Region& region);

}  // namespace smemsim::advise
