#include "src/trace/accelsim/addresses.h"

namespace smemsim::accelsim {

void AddressField::read_each_lane(sass::Fields& line, std::uint64_t mode) {
  sass::Fields fields = line;  // a local copy stays in registers
  if (mode == kDeltas) {
    std::uint64_t address = fields.hex("the base address");
    lanes_[lowest_lane(mask_)] = address;
    for (const unsigned lane : Lanes(mask_ & (mask_ - 1))) {
      address += fields.signed_decimal("a delta for each lane of the mask but the first");
      lanes_[lane] = address;
    }
  } else if (mode == kList) {
    for (const unsigned lane : Lanes(mask_))
      lanes_[lane] = fields.hex("an address for each lane of the mask");
  } else {
    line.fail("the address mode is " + std::to_string(mode) + ", not 0, 1 or 2");
  }
  line = fields;
}

const sass::RecordedAddresses& AddressField::lanes() {
  if (is_strided_) {
    std::uint64_t address = base_;
    for (const unsigned lane : Lanes(mask_)) {
      lanes_[lane] = address;
      address += stride_;
    }
  }
  return lanes_;
}

}  // namespace smemsim::accelsim
