#pragma once

#include "models/logic/wavefront.h"

namespace smemsim {

/// Leaves in `data` the bytes that go to each lane's address, and in `compare` what a CAS compares with.
/// `warp` gives the thread indices that stand in for missing data.
void prepare_operands(Instruction& instruction, unsigned warp);

/// Hands each granted lane the word that its bank read.
void route_read_data(const Wavefront& wavefront, LaneValues& result);

/// Turns the whole words that the lanes gathered into their results: narrow values, or matrix fragments.
void finish_result(const Instruction& instruction, LaneValues& result);

/// The lanes that receive a value.
constexpr LaneMask receiving_lanes(const Instruction& instruction) {
  return instruction.op.is_matrix() ? kAllLanes : instruction.active;
}

}  // namespace smemsim
