#include "src/trace/accelsim/addresses.h"

namespace smemsim::accelsim {
namespace {

enum Mode : std::uint64_t { kList, kStride, kDeltas };

}  // namespace

void AddressField::read(sass::Fields& fields, LaneMask mask) {
  const std::uint64_t mode = fields.decimal("the address mode");
  mask_ = mask;
  is_strided_ = mode == kStride;
  if (mode == kStride) {
    base_ = fields.hex("the base address");
    stride_ = fields.signed_decimal("the stride");
  } else if (mode == kDeltas) {
    std::uint64_t address = fields.hex("the base address");
    lanes_[lowest_lane(mask)] = address;
    for (const unsigned lane : Lanes(mask & (mask - 1))) {
      address += fields.signed_decimal("a delta for each lane of the mask but the first");
      lanes_[lane] = address;
    }
  } else if (mode == kList) {
    for (const unsigned lane : Lanes(mask)) lanes_[lane] = fields.hex("an address for each lane of the mask");
  } else {
    fields.fail("the address mode is " + std::to_string(mode) + ", not 0, 1 or 2");
  }
}

std::optional<Spacing> AddressField::offset_spacing() const {
  if (!is_strided_ || !is_one_run()) return std::nullopt;
  const unsigned first = lowest_lane(mask_);
  const std::uint64_t last_address = base_ + (highest_lane(mask_) - first) * stride_;
  const bool is_short_stride = stride_ + sass::kWindowBytes < 2 * sass::kWindowBytes;
  if (!is_short_stride || base_ >= sass::kWindowBytes || last_address >= sass::kWindowBytes)
    return std::nullopt;
  return Spacing{static_cast<Address>(base_ - first * stride_), static_cast<Address>(stride_)};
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
