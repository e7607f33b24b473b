#include "models/logic/phase_plan.h"

#include <algorithm>

namespace smemsim {
namespace {

/// Every size here is a power of two.
unsigned divide(unsigned size, unsigned by) { return size >> std::countr_zero(by); }

}  // namespace

unsigned phase_bytes(const Parameters& parameters) {
  if (parameters.crossbar.phase_bytes != 0) return parameters.crossbar.phase_bytes;
  const unsigned row = parameters.banks.row_bytes();
  const unsigned below = std::bit_floor(row);
  return row - below < 2 * below - row ? below : 2 * below;
}

LaneMask unpaired_lanes(const PerLane<Address>& address, LaneMask active, unsigned distance) {
  LaneMask unpaired = 0;
  for (const unsigned lane : Lanes(active)) {
    const unsigned partner = lane ^ distance;
    unpaired |= has_lane(active, partner) && address[lane] != address[partner] ? lane_bit(lane) : 0;
  }
  return unpaired;
}

PhasePlanner::PhasePlanner(const Parameters& parameters)
    : crossbar_(parameters.crossbar), phase_bytes_(phase_bytes(parameters)) {}

unsigned PhasePlanner::part_bytes(const Operation& op) const {
  // An atomic is indivisible, and a matrix row moves whole.
  if (op.is_atomic() || op.is_matrix()) return op.bytes;
  return std::min<unsigned>(op.bytes, crossbar_.split_bytes);
}

unsigned PhasePlanner::unmerged_lanes(const Operation& op) const {
  return std::clamp(divide(phase_bytes_, part_bytes(op)), 1U, crossbar_.phase_lanes);
}

bool PhasePlanner::may_merge(const Operation& op) const {
  return op.kind == OpKind::kLoad && part_bytes(op) > kWordBytes &&
         crossbar_.merge_loads == LoadMerging::kLanePairs && unmerged_lanes(op) < crossbar_.phase_lanes;
}

PhasePlan PhasePlanner::plan(const Operation& op, const PerLane<Address>& address, LaneMask active) const {
  PhasePlan plan;
  plan.group_lanes = unmerged_lanes(op);
  plan.parts = divide(op.bytes, part_bytes(op));
  plan.part_words = divide(op.words(), plan.parts);
  if (may_merge(op)) {
    // Paired lanes need half the return wires, but only if the whole warp pairs up the same way.
    plan.merged_with = unpaired_lanes(address, active, 1) == 0   ? 1
                       : unpaired_lanes(address, active, 2) == 0 ? 2
                                                                 : 0;
    if (plan.merged_with != 0) plan.group_lanes *= 2;
  }
  plan.groups = std::max(1U, divide(std::bit_width(op.address_lanes()), plan.group_lanes));
  return plan;
}

}  // namespace smemsim
