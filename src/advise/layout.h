#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "src/advise/address_map.h"
#include "src/advise/region.h"

namespace smemsim::advise {

struct PlacedRegion {
  std::shared_ptr<const Region> region;
  AddressMap map{};
  std::int32_t shift = 0;  ///< added after the map, as the regions below grow or shrink

  Address operator()(Address address) const { return map(address) + shift; }
  void apply(PerLane<Address>& addresses) const;
  /// Of its room before the shift.
  Address begin() const { return map.is_identity() ? region->begin : map.origin; }
  std::int64_t growth() const { return static_cast<std::int64_t>(map.end_for(region->end)) - region->end; }

  bool operator==(const PlacedRegion&) const = default;
};

/// A new place for every byte that a kernel uses.
class Layout {
 public:
  Layout() = default;
  /// Takes the regions in order of address, but the uses of a buffer one after another. It moves each by a
  /// multiple of `step`, as low as it can lie.
  Layout(std::vector<PlacedRegion> regions, unsigned step);

  const std::vector<PlacedRegion>& regions() const { return regions_; }
  std::int64_t extra_bytes() const { return extra_bytes_; }
  /// How far the end of the regions that begin below `address` moves.
  std::int64_t extra_bytes_below(Address address) const;
  bool changes_nothing() const;
  bool tells_uses_apart() const { return tells_uses_apart_; }

  /// Moves the addresses of one of the kernel's instructions. Its place matters only where uses are told
  /// apart.
  void apply(Instruction& instruction, PlaceKey place) const;

  bool operator==(const Layout&) const = default;

 private:
  const PlacedRegion* region_at(Address address, PlaceKey place) const;
  void move_operands(Instruction& instruction, PlaceKey place) const;

  std::vector<PlacedRegion> regions_;
  std::int64_t extra_bytes_ = 0;
  bool tells_uses_apart_ = false;
};

/// A layout for one launch, with the shared memory that its blocks then ask for.
struct LaunchLayout {
  const Layout* layout = nullptr;
  std::uint32_t shared_bytes = 0;
  std::uint32_t reserved_bytes = 0;  ///< how many of those the chip reserves anyway
};

/// The input with each launch under its layout. The layouts must outlive it.
std::unique_ptr<Input> laid_out(std::unique_ptr<Input> input, std::vector<LaunchLayout> launches);

}  // namespace smemsim::advise
