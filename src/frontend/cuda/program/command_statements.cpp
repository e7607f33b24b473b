#include "src/frontend/cuda/program/command_statements.h"

namespace smemsim::cuda {
namespace {

Statement command_statement(OpKind kind, std::vector<Operand> sources) {
  return {.action = Action::kCommand,
          .fence = Fence::kAll,
          .access = {.op = Operation::plain(kind, kWordBytes), .space = Space::kShared},
          .sources = std::move(sources)};
}

OpKind kind_of(MbarrierMode mode) {
  switch (mode) {
    case MbarrierMode::kArrive:
    case MbarrierMode::kArriveAndDrop: return OpKind::kMbarrierArrive;
    case MbarrierMode::kExpect: return OpKind::kMbarrierExpect;
    case MbarrierMode::kComplete: return OpKind::kMbarrierComplete;
    case MbarrierMode::kTest: return OpKind::kMbarrierWait;
    default: return OpKind::kMbarrierInit;
  }
}

Operand flag(bool is_set) { return Operand::constant(is_set ? 1 : 0); }

}  // namespace

Statement mbarrier_statement(Program& program, MbarrierMode mode, const MbarrierOperands& operands) {
  Statement statement = command_statement(kind_of(mode), {operands.address, operands.count, operands.bytes});
  statement.action = Action::kMbarrier;
  statement.mode = static_cast<std::uint8_t>(mode);
  if (mode == MbarrierMode::kArriveInMemory)
    statement.access.op =
        Operation::update(OpKind::kAtomic, AtomicOp::kAdd, NumberType::kUnsigned, kWordBytes);
  statement.follows_copies = operands.after_copies;
  statement.access.offset = operands.offset;
  statement.results = {operands.result};
  statement.unmodelled = program.note(
      "operations on mbarriers were left out, since they depend on unknown data or go to another block",
      /*leaves_out_waits=*/true);
  return statement;
}

Statement copy_statement(Program& program, OpKind kind, const CopyOperands& operands) {
  Statement statement =
      command_statement(kind, {operands.shared, operands.mbarrier, operands.bytes, operands.global});
  statement.sources.insert(statement.sources.end(), operands.coordinates.begin(), operands.coordinates.end());
  statement.mode = static_cast<std::uint8_t>(operands.mode);
  if (operands.is_multicast) {
    statement.unmodelled = program.note(
        "shared traffic that is not modelled: multicast copies from and to other blocks of the cluster");
  }
  return statement;
}

Statement wgmma_statement(Program& program, const WgmmaOperands& operands) {
  Statement statement = command_statement(
      OpKind::kWgmma, {operands.a, operands.b, Operand::constant(operands.columns), flag(operands.is_sparse),
                       flag(operands.transposes_a), flag(operands.transposes_b)});
  statement.sources.insert(statement.sources.end(), operands.registers.begin(), operands.registers.end());
  statement.results = operands.results;
  statement.cause = program.causes.add("the result of a wgmma, which is not computed");
  return statement;
}

Statement group_statement(OpKind kind, Operand pending) {
  Statement statement = command_statement(kind, {pending});
  if (kind == OpKind::kBulkCommit || kind == OpKind::kWgmmaCommit) statement.fence = Fence::kStores;
  return statement;
}

}  // namespace smemsim::cuda
