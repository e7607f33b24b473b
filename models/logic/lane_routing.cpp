#include "models/logic/lane_routing.h"

#include <numeric>

namespace smemsim {
namespace {

/// A 16-bit element of a register.
struct Element {
  unsigned word;
  unsigned lane;
  unsigned half;
};

void copy_element(const LaneValues& from, Element source, LaneValues& to, Element target) {
  const Word element = from[source.word][source.lane] >> 16 * source.half & 0xFFFF;
  to[target.word][target.lane] |= element << 16 * target.half;
}

/// Calls `visit(in_fragment, in_row)` for each element. As PTX defines it, register m of lane l holds
/// elements 2(l % 4) and the next of row l / 4 of matrix m, and lane 8m + r addresses row r; .trans swaps
/// rows and columns.
template <class Visit>
void for_matrix_elements(const Operation& op, const Visit& visit) {
  for (unsigned matrix = 0; matrix < op.matrices; ++matrix) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      for (const unsigned half : {0U, 1U}) {
        unsigned row = lane / 4;
        unsigned column = 2 * (lane % 4) + half;
        if (op.transposed) std::swap(row, column);
        visit(Element{matrix, lane, half}, Element{column / 2, kMatrixRows * matrix + row, column % 2});
      }
    }
  }
}

void fill_default_data(Instruction& instruction, unsigned warp) {
  std::iota(instruction.data[0].begin(), instruction.data[0].end(), warp * kWarpSize);
  for (unsigned word = 1; word < instruction.op.value_words(); ++word) instruction.data[word].fill(0);
  if (instruction.op.is_cas()) instruction.compare = {};
}

}  // namespace

void prepare_operands(Instruction& instruction, unsigned warp) {
  const Operation& op = instruction.op;
  if (!instruction.has_data) fill_default_data(instruction, warp);
  if (op.bytes < kWordBytes) {
    for (Word& value : instruction.data[0]) value = ByteField(0, op.bytes).extract(value);
  }
  if (op.is_matrix()) {
    LaneValues rows{};
    for_matrix_elements(op, [&](Element in_fragment, Element in_row) {
      copy_element(instruction.data, in_fragment, rows, in_row);
    });
    instruction.data = rows;
  }
}

void route_read_data(const Wavefront& wavefront, LaneValues& result) {
  const Placements& placements = wavefront.request->progress.placements;
  for (unsigned word = word_count(wavefront.granted); word-- > 0;) {
    for_lanes(wavefront.granted[word], [&](std::size_t lane) {
      result[word][lane] = wavefront.read_data[placements[word].column[lane]];
    });
  }
}

void finish_result(const Instruction& instruction, LaneValues& result) {
  const Operation& op = instruction.op;
  if (op.bytes < kWordBytes) {
    for (const unsigned lane : Lanes(instruction.active)) {
      result[0][lane] = ByteField(instruction.address[lane], op.bytes).extract(result[0][lane]);
    }
  }
  if (op.is_matrix()) {
    LaneValues fragments{};
    for_matrix_elements(op, [&](Element in_fragment, Element in_row) {
      copy_element(result, in_row, fragments, in_fragment);
    });
    result = fragments;
  }
}

}  // namespace smemsim
