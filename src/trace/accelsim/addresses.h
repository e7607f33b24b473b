#pragma once

#include "src/trace/sass/fields.h"
#include "src/trace/sass/shared_window.h"

namespace smemsim::accelsim {

/// The addresses of one instruction, lane by lane.
class AddressField {
 public:
  enum Mode : std::uint64_t { kList, kStride, kDeltas };

  /// Reads the mode and as many values as `mask` calls for, which must have a lane.
  Mode read(sass::Fields& fields, LaneMask mask);
  /// Arbitrary outside the mask.
  const sass::RecordedAddresses& lanes() const { return lanes_; }

 private:
  void read_list(sass::Fields& fields, LaneMask mask);
  void read_stride(sass::Fields& fields, LaneMask mask);
  void read_deltas(sass::Fields& fields, LaneMask mask);

  sass::RecordedAddresses lanes_{};
};

/// Tracers since November 2020 write a stride only for two or more lanes without a gap.
constexpr bool suits_stride(LaneMask mask) {
  return ((mask + (mask & -mask)) & mask) == 0 && lane_count(mask) > 1;
}

}  // namespace smemsim::accelsim
