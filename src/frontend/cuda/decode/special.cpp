#include "src/frontend/cuda/decode/special.h"

#include <map>

namespace smemsim::cuda {
namespace {

using enum Special;

/// The x, y and z that `component` gives, and a w of 0.
template <class Component>
std::vector<Operand> vector_of(const Component& component) {
  return {component(0), component(1), component(2), Operand::constant(0)};
}

/// The quotient or remainder of a coordinate in the grid by the cluster's size.
Operand divide_by_cluster(Written& written, Opcode opcode, Special x, unsigned axis) {
  return written.step({opcode, kU32},
                      {Operand::special(x, axis), Operand::constant(written.program().cluster()[axis])});
}

std::vector<Operand> read_cluster(std::string_view name, Written& written) {
  const Extents cluster = written.program().cluster();
  const auto divided = [&](Opcode opcode, Special x) {
    return vector_of([&](unsigned axis) { return divide_by_cluster(written, opcode, x, axis); });
  };
  if (name == "%clusterid") return divided(Opcode::kDivide, kBlockX);
  if (name == "%nclusterid") return divided(Opcode::kDivide, kGridX);
  if (name == "%cluster_ctaid") return divided(Opcode::kRemainder, kBlockX);
  if (name == "%cluster_nctaid")
    return vector_of([&](unsigned axis) { return Operand::constant(cluster[axis]); });
  if (name == "%cluster_ctarank") return {cluster_rank(written)};
  if (name == "%cluster_nctarank") return {Operand::constant(volume(cluster))};
  if (name != "%is_explicit_cluster") return {};
  const LaunchRules& rules = written.program().kernel->rules;
  return {Operand::constant(rules.needs_cluster || rules.cluster ? 1 : 0)};
}

/// ptxas gives `begin`, `0` and `cap` these values for sm_90. The driver supplies the other two, which are
/// assumed.
std::vector<Operand> read_reserved_offset(std::string_view which, std::uint32_t bytes) {
  if (which == "begin" || which == "0") return {Operand::constant(0)};
  if (which == "end" || which == "cap") return {Operand::constant(bytes)};
  if (which == "1") return {Operand::constant(bytes / 2)};
  return {};
}

}  // namespace

Operand cluster_rank(Written& written) {
  const Extents cluster = written.program().cluster();
  Operand rank = Operand::constant(0);
  for (unsigned axis = cluster.size(); axis-- > 0;) {
    if (cluster[axis] == 1) continue;
    rank = written.step({Opcode::kMultiply, kU32},
                        {rank, Operand::constant(cluster[axis]),
                         divide_by_cluster(written, Opcode::kRemainder, kBlockX, axis)});
  }
  return rank;
}

std::vector<Operand> read_special(std::string_view name, Written& written) {
  static const std::map<std::string_view, Special> kVectors{
      {"%tid", kThreadX}, {"%ntid", kBlockSizeX}, {"%ctaid", kBlockX}, {"%nctaid", kGridX}};
  static const std::map<std::string_view, Special> kScalars{
      {"%laneid", kLane},         {"%lanemask_lt", kLanesBelow},        {"%lanemask_le", kLanesUpTo},
      {"%lanemask_eq", kLaneBit}, {"%lanemask_ge", kLanesFrom},         {"%lanemask_gt", kLanesAbove},
      {"%warpid", kWarp},         {"%dynamic_smem_size", kDynamicBytes}};
  constexpr std::string_view kReserved = "%reserved_smem_offset_";
  if (const auto found = kVectors.find(name); found != kVectors.end())
    return vector_of([&](unsigned axis) { return Operand::special(found->second, axis); });
  if (const auto found = kScalars.find(name); found != kScalars.end())
    return {Operand::special(found->second)};
  Program& program = written.program();
  if (name.starts_with(kReserved))
    return read_reserved_offset(name.substr(kReserved.size()), program.reserved_bytes);
  std::vector<Operand> components = read_cluster(name, written);
  program.looks_at_cluster |= !components.empty();
  return components;
}

bool decode_cluster_address(Written& written) {
  const Mnemonic& mnemonic = written.mnemonic();
  if (!mnemonic.is({"mapa", "getctarank"}) || !mnemonic.has_only({"shared"})) return false;
  const bool maps = mnemonic.is({"mapa"});
  written.expect_operands(maps ? 3 : 2, maps ? 3 : 2);
  written.program().looks_at_cluster = true;
  written.program().maps_addresses |= maps;
  const Computation equals{.opcode = Opcode::kCompare, .type = kU32, .outcomes = kEqual};
  const Operand shift = Operand::constant(kOtherBlockShift);
  const Operand one = Operand::constant(1);
  const Operand zero = Operand::constant(0);
  const Operand address = written.operand(1);
  const Operand own = cluster_rank(written);
  Operand result;
  if (maps) {
    const Operand rank = written.operand(2);
    const Operand other =
        written.step({Opcode::kShiftLeft, kU32}, {written.step({Opcode::kAdd, kU32}, {rank, one}), shift});
    const Operand mark = written.step({Opcode::kSelect}, {zero, other, written.step(equals, {rank, own})});
    const Operand unmarked = Operand::constant(~(std::uint64_t{0xff} << kOtherBlockShift));
    result =
        written.step({Opcode::kOr, kU64}, {written.step({Opcode::kAnd, kU64}, {address, unmarked}), mark});
  } else {
    const Operand mark = written.step({Opcode::kShiftRight, kU32}, {address, shift});
    result = written.step({Opcode::kSelect}, {own, written.step({Opcode::kSubtract, kU32}, {mark, one}),
                                              written.step(equals, {mark, zero})});
  }
  written.emit_copy(written.results().front(), result, false);
  return true;
}

}  // namespace smemsim::cuda
