#include "src/advise/address_map.h"

#include <algorithm>
#include <bit>

namespace smemsim::advise {

Address AddressMap::operator()(Address address) const {
  PerLane<Address> addresses{address};
  apply(addresses);
  return addresses.front();
}

void AddressMap::apply(PerLane<Address>& addresses) const {
  const Address start = origin;
  for (Address& address : addresses) address -= start;
  if (pads()) {
    for (Address& offset : addresses) offset += offset / padding.row_bytes * padding.bytes;
  }
  xors.apply(addresses);
  for (Address& offset : addresses) offset += start;
}

std::uint64_t AddressMap::end_for(Address old_end) const {
  std::uint64_t bytes = old_end - origin;
  if (pads()) {
    const std::uint64_t pitch = padding.new_row_bytes();
    bytes = bytes / padding.row_bytes * pitch + std::min(bytes % padding.row_bytes, pitch);
  }
  // XOR leaves the bits above its targets alone, so it shuffles within blocks of this size.
  return origin + round_up(bytes, std::uint64_t{1} << std::bit_width(xors.targets()));
}

bool AddressMap::keeps_whole(unsigned bytes) const {
  if (is_identity()) return true;
  if (origin % bytes != 0 || padding.row_bytes % bytes != 0 || padding.new_row_bytes() % bytes != 0)
    return false;
  return xors.empty() || (std::has_single_bit(bytes) && (xors.sources() | xors.targets()) % bytes == 0);
}

}  // namespace smemsim::advise
