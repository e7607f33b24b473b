#pragma once

#include <optional>

#include "src/trace/sass/fields.h"
#include "src/trace/sass/shared_window.h"
#include "src/trace/spacing.h"

namespace smemsim::accelsim {

/// The address mode and the addresses of one instruction.
class AddressField {
 public:
  /// Reads as many values as `mask` calls for, which must have a lane.
  void read(sass::Fields& fields, LaneMask mask);

  /// The usual case, which needs no work lane by lane: a stride over neighbouring lanes, all plain offsets.
  std::optional<Spacing> offset_spacing() const;
  /// Each lane's address; arbitrary outside the mask.
  const sass::RecordedAddresses& lanes();
  /// A stride that no tracer since November 2020 would write: over one lane, or across a gap.
  bool has_odd_stride() const { return is_strided_ && (!is_one_run() || (mask_ & (mask_ - 1)) == 0); }

 private:
  bool is_one_run() const { return ((mask_ + (mask_ & -mask_)) & mask_) == 0; }

  LaneMask mask_ = 0;
  bool is_strided_ = false;
  std::uint64_t base_ = 0;
  std::uint64_t stride_ = 0;
  sass::RecordedAddresses lanes_{};
};

}  // namespace smemsim::accelsim
