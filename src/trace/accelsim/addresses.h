#pragma once

#include <algorithm>

#include "src/trace/sass/fields.h"
#include "src/trace/sass/shared_window.h"
#include "src/trace/spacing.h"

namespace smemsim::accelsim {

/// The address mode and the addresses of one instruction.
class AddressField {
 public:
  /// Reads as many values as `mask` calls for, which must have a lane.
  void read(sass::Fields& fields, LaneMask mask) {
    const std::uint64_t mode = fields.decimal("the address mode");
    mask_ = mask;
    is_strided_ = mode == kStride;
    if (!is_strided_) return read_each_lane(fields, mode);
    base_ = fields.hex("the base address");
    stride_ = fields.signed_decimal("the stride");
  }

  /// The usual case, which needs no work lane by lane: a stride over neighbouring lanes, all plain offsets.
  bool is_spaced_offsets() const {
    const std::uint64_t last_address = base_ + (highest_lane(mask_) - lowest_lane(mask_)) * stride_;
    const bool is_short_stride = stride_ + sass::kWindowBytes < 2 * sass::kWindowBytes;
    return is_strided_ && is_one_run() && is_short_stride &&
           std::max(base_, last_address) < sass::kWindowBytes;
  }
  /// In that case.
  Spacing spacing() const {
    return {static_cast<Address>(base_ - lowest_lane(mask_) * stride_), static_cast<Address>(stride_)};
  }

  /// Each lane's address; arbitrary outside the mask.
  const sass::RecordedAddresses& lanes();
  /// A stride that no tracer since November 2020 would write: over one lane, or across a gap.
  bool has_odd_stride() const { return is_strided_ && (!is_one_run() || (mask_ & (mask_ - 1)) == 0); }

 private:
  enum Mode : std::uint64_t { kList, kStride, kDeltas };

  void read_each_lane(sass::Fields& line, std::uint64_t mode);
  bool is_one_run() const { return ((mask_ + (mask_ & -mask_)) & mask_) == 0; }

  LaneMask mask_ = 0;
  bool is_strided_ = false;
  std::uint64_t base_ = 0;
  std::uint64_t stride_ = 0;
  sass::RecordedAddresses lanes_{};
};

}  // namespace smemsim::accelsim
