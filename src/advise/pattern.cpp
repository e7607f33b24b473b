#include "src/advise/pattern.h"

#include <numeric>

#include "models/isa/address_match.h"
#include "models/isa/step.h"

namespace smemsim::advise {
namespace {

Parameters with_banks_for_every_lane(Parameters parameters) {
  parameters.crossbar.phase_bytes = phase_bytes(parameters);
  parameters.banks = {.count = kWarpSize, .width_bytes = kMaxBankBytes};
  return parameters;
}

}  // namespace

Access Access::of(const Instruction& instruction, const BankParameters& banks) {
  Access access{instruction.op, instruction.active & instruction.op.address_lanes(), instruction.address};
  for (const unsigned lane : Lanes(~access.lanes))
    access.address[lane] = access.address[lowest_lane(access.lanes)];
  if (!instruction.op.is_copy() || !instruction.has_source) return access;
  Address lowest = UINT32_MAX;
  for (const unsigned lane : Lanes(access.lanes)) lowest = std::min(lowest, instruction.source()[lane]);
  lowest -= lowest % std::lcm(kLineBytes, banks.row_bytes());
  access.source.resize(kWarpSize);
  for (const unsigned lane : Lanes(access.lanes)) access.source[lane] = instruction.source()[lane] - lowest;
  return access;
}

void Access::copy_to(Instruction& instruction) const {
  instruction.op = op;
  instruction.active = lanes;
  instruction.address = address;
  instruction.has_source = !source.empty();
  std::ranges::copy(source, instruction.source().begin());
}

// Spelt out, since patterns are sampled in its order and results must not depend on the standard library.
std::size_t Access::hash() const {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  std::uint64_t value = lanes;
  for (unsigned lane = 0; lane < kWarpSize; lane += 2) {
    value = (value ^ (std::uint64_t{address[lane]} << 32 | address[lane + 1])) * kGoldenRatio;
    value ^= value >> 29;
  }
  for (const Address global : source) value = (value ^ global) * kGoldenRatio;
  return value + op.bytes + (static_cast<std::uint64_t>(op.kind) << 8);
}

FloorCounter::FloorCounter(const Parameters& parameters) : counter_(with_banks_for_every_lane(parameters)) {}

AccessCost FloorCounter::cost(const Access& access) {
  access.copy_to(spread_);
  spread_.has_source = false;
  for (const unsigned lane : Lanes(access.lanes)) {
    spread_.address[lane] =
        kMaxBankBytes * lowest_lane(lanes_at(access.address, access.lanes, access.address[lane]));
  }
  return counter_.cost(spread_);
}

}  // namespace smemsim::advise
