#include "src/frontend/accelsim/translator.h"

#include <algorithm>
#include <utility>

#include "src/frontend/accelsim/barrier_operands.h"
#include "src/frontend/accelsim/recorded_commands.h"

namespace smemsim::accelsim {
namespace {

using recorded::Role;

constexpr std::string_view kApproximation =
    "Timing is approximate: in the cycles, a warp waits for the shared loads whose registers it uses, and "
    "every other instruction takes one issue slot and no latency.";
constexpr std::string_view kNoWindow =
    "Generic accesses were skipped: the header gives no '-shmem base_addr'.";
constexpr std::string_view kLostCopy =
    "LDGSTS copies were skipped: grouping dropped their shared addresses, which the raw .trace still has.";
constexpr std::string_view kOldPredication =
    "Predicated accesses may have wrong addresses: tracers before November 2020 also encoded lanes outside "
    "the mask.";
constexpr std::string_view kUnnamedBarrier =
    "Barriers for part of a block were taken as barrier 0 for all of it: their numbers or counts are not "
    "recorded.";
constexpr std::string_view kClusterBarrier =
    "A cluster's barrier was taken as one for the warps of each block: no block waits for another.";
constexpr std::string_view kUnplacedCommands =
    "A recording has the sizes of bulk copies and wgmma, and not their shared addresses or swizzles. They "
    "were "
    "taken to have no bank conflicts, as on an H100.";
constexpr std::string_view kAbsentBlocks =
    "Blocks of the grid are not in the file: they recorded nothing, or the file was cut between blocks.";

/// Lines have an immediate after their addresses from this version of the tracer on.
constexpr unsigned kFirstWithImmediate = 4;

StridedAccess as_strided(const InstructionLine& line) {
  const LaneMask active = line.mask & line.opcode.op.address_lanes();
  return {packed::head_of({.op = line.opcode.op, .active = active, .site = *line.site}, {}, 0),
          static_cast<std::uint8_t>(lowest_lane(active)), static_cast<std::uint8_t>(lane_count(active) - 1)};
}

}  // namespace

Translator::Translator(const Header& header, const TextSource& source, recorded::Findings& findings)
    : header_(header),
      source_(source),
      findings_(findings),
      window_(header.shared_base),
      parser_(header.has_source_lines) {}

[[gnu::noinline]] Role Translator::translate_with_step(recorded::Fields& fields, OpenWarp& warp) {
  recorded::Fields again = fields;
  const auto before = warp.registers.issued();
  const Role role = translate(fields, warp);
  if (role == Role::kMarker) return role;
  if (!warp.steps) warp.steps = std::make_unique<OpenSteps>(header_.launch.warps);
  const InstructionLine& line = parser_.parse(again, {});
  step_reader_.read(line, again, warp.registers.issued() - before, *warp.steps);
  return role;
}

[[gnu::noinline]] void Translator::add_any(InstructionLine& line, recorded::Fields& fields, OpenWarp& warp) {
  const Role role = line.opcode.role;
  warp.is_running = role != Role::kExit || line.mask == 0;
  const bool follows_copy = std::exchange(warp.after_copy, false);
  const bool had_lanes = std::exchange(warp.awaits_source, false);
  // With an empty mask every lane was predicated off, and the addresses mean nothing.
  if (line.mask != 0) {
    if (line.opcode.may_access() && add_access(line, fields, warp)) return;
    if (line.opcode.op.is_command() && add_commands(line, fields, warp)) return;
    if (line.opcode.op.is_barrier() && add_barrier(line, fields, warp)) return;
  }
  if (role == Role::kAsyncCopy && follows_copy) {  // the global half of the same instruction
    if (line.mask != 0 && had_lanes)
      warp.stream.amend_source(recorded::source_of(line.opcode.op, addresses_.lanes()));
    return;
  }
  if (!add_without_addresses(line, fields, warp)) add_other(line, fields, warp);
}

[[gnu::noinline]] bool Translator::add_without_addresses(InstructionLine& line, recorded::Fields& fields,
                                                         OpenWarp& warp) {
  const Role role = line.opcode.role;
  Operation op = line.opcode.op;
  if (line.mask == 0) {
    if (!line.opcode.may_access() && role != Role::kShuffle) return false;
    op = Operation::plain(OpKind::kEmpty);
    warp.after_copy = role == Role::kAsyncCopy;
  } else if (role == Role::kAwaitCopies && warp.commits_copies) {  // other code uses DEPBAR for its loads
    op = Operation::copy_wait(std::min<std::uint64_t>(read_immediate(fields).value_or(0), UINT8_MAX));
  } else if (role != Role::kShuffle && role != Role::kCommitCopies) {
    return false;
  }
  warp.commits_copies |= role == Role::kCommitCopies;
  InstructionHeader header;
  issue(line, warp, kAllLanes, header);
  header.op = op;
  warp.stream.append(header, Spacing{});
  return true;
}

[[gnu::noinline]] bool Translator::add_access(InstructionLine& line, recorded::Fields& fields,
                                              OpenWarp& warp) {
  const recorded::Opcode& opcode = line.opcode;
  if (!line.has_addresses) fields.fail(line.mnemonic + " has a width of 0 and no addresses");
  const bool is_strided = addresses_.read(fields, line.mask) == AddressField::kStride;
  if (line.mask != kAllLanes) check_predication(line, fields, is_strided && !suits_stride(line.mask));
  const LaneMask active = window_.shared_lanes(opcode, addresses_.lanes(), line.mask);
  if (active == 0) return false;

  issue(line, warp, active, instruction_);
  window_.to_offsets(opcode, addresses_.lanes(), instruction_.address);
  warp.extent = std::max(warp.extent, recorded::end_of(instruction_));
  warp.after_copy = warp.awaits_source = opcode.role == Role::kAsyncCopy;
  instruction_.has_source = false;
  if (warp.after_copy) recorded::await_source(instruction_);
  warp.stream.append(instruction_);
  if (!line.strided && !warp.after_copy && suits_stride(line.mask)) line.strided = as_strided(line);
  return true;
}

void Translator::check_predication(const InstructionLine& line, recorded::Fields& fields,
                                   bool has_odd_stride) {
  if (header_.version >= kFirstWithImmediate || line.opcode.role != Role::kShared) return;
  if (has_odd_stride || fields.at_number()) findings_.count(kOldPredication);
}

[[gnu::noinline]] bool Translator::add_barrier(InstructionLine& line, recorded::Fields& fields,
                                               OpenWarp& warp) {
  // A diverged warp reaches one barrier in several lines, whose masks are disjoint.
  const bool is_same_barrier = warp.barrier_lanes != 0 && (warp.barrier_lanes & line.mask) == 0;
  warp.barrier_lanes = line.mask | (is_same_barrier ? warp.barrier_lanes : 0);
  if (is_same_barrier) return false;
  InstructionHeader barrier;
  issue(line, warp, kAllLanes, barrier);
  if (line.opcode.role == Role::kClusterBarrier) {
    findings_.count(kClusterBarrier);
  } else {
    name_barrier(line, fields, barrier);
  }
  warp.stream.append(barrier, Spacing{});
  return true;
}

[[gnu::noinline]] bool Translator::add_commands(const InstructionLine& line, const recorded::Fields& fields,
                                                OpenWarp& warp) {
  const std::vector<RecordedCommand> commands = read_commands(line, fields);
  for (const auto& [kind, command] : commands) {
    const auto [dep, gap] = warp.registers.issue({});
    Instruction instruction{{.dep = dep, .gap = gap, .line = recorded::instruction_line(source_)}};
    set_command(instruction, kind, command);
    instruction.site = findings_.sites.site_of({line.pc, line.source_line, instruction.op}, line.mnemonic,
                                               source_.line_number());
    for (const ByteRange range : ranges_of(kind, command))
      warp.extent = std::max<Address>(warp.extent, range.to);
    if (command.unplaced != 0) findings_.state(kUnplacedCommands);
    warp.stream.append(instruction);
  }
  return !commands.empty();
}

void Translator::name_barrier(const InstructionLine& line, recorded::Fields& fields,
                              InstructionHeader& barrier) {
  const auto [number, threads] = read_barrier_operands(line, fields, header_.version);
  const std::uint64_t warps = threads.value_or(0) / kWarpSize;
  const bool is_partial = warps != 0 && warps < header_.launch.warps;
  if (number && threads) {
    barrier.barrier_id = *number % kBarriersPerBlock;
    barrier.barrier_warps = is_partial ? warps : 0;
  } else if (is_partial || !threads) {
    findings_.lose_waits(kUnnamedBarrier);
  }
}

bool Translator::may_touch_shared_memory(const InstructionLine& line, recorded::Fields& fields) {
  if (line.opcode.role == Role::kSkipped || !line.has_addresses) return true;
  // Newer instructions have address modes of their own.
  recorded::Fields ahead = fields;
  if (!ahead.at_number() || ahead.signed_decimal("the address mode") > AddressField::kDeltas) return true;
  addresses_.read(fields, line.mask);
  return window_.is_reached(line.opcode, addresses_.lanes(), line.mask);
}

void Translator::add_other(const InstructionLine& line, recorded::Fields& fields, OpenWarp& warp) {
  RegisterTracker& registers = warp.registers;
  registers.issue_other(line.destinations);
  if (line.mask == 0) return;
  if (line.opcode.is_generic() && !window_.is_known()) return findings_.leave_out(kNoWindow);
  if (!line.opcode.skipped.empty() && may_touch_shared_memory(line, fields))
    findings_.skip(line.opcode, line.mnemonic);
  if (line.opcode.role == Role::kAsyncCopy) findings_.leave_out(kLostCopy);
  if (line.opcode.role == Role::kExit && line.mask == kAllLanes) registers.retire();
}

void Translator::issue(InstructionLine& line, OpenWarp& warp, LaneMask active, InstructionHeader& header) {
  if (!line.site) [[unlikely]] {
    line.site = findings_.sites.site_of({line.pc, line.source_line, line.opcode.op}, line.mnemonic,
                                        source_.line_number());
  }
  const RegisterTracker::Wait wait = warp.registers.issue(line.destinations);
  header.op = line.opcode.op;
  header.active = active;
  header.dep = wait.dep;
  header.gap = wait.gap;
  header.site = *line.site;
  header.line = recorded::instruction_line(source_);
}

std::unique_ptr<Block> Translator::close_block(std::uint64_t index, std::vector<OpenWarp> warps) {
  std::vector<PackedStream> streams;
  streams.reserve(header_.launch.warps);
  Address extent = 0;
  for (OpenWarp& warp : warps) {
    streams.push_back(std::move(warp.stream));
    extent = std::max(extent, warp.extent);
  }
  if (extent != 0) findings_.state(kApproximation);
  if (std::ranges::none_of(warps, [](const OpenWarp& warp) { return warp.steps != nullptr; })) {
    if (extent == 0) streams.clear();  // its barriers alone would add cycles to a zero result
    return findings_.make_block(header_.launch, index, std::move(streams), extent);
  }
  std::vector<WarpSteps> steps(header_.launch.warps);
  for (std::size_t warp = 0; warp < warps.size(); ++warp) {
    if (warps[warp].steps) steps[warp] = std::move(*warps[warp].steps).finish();
  }
  return with_steps(findings_.make_block(header_.launch, index, std::move(streams), extent),
                    std::move(steps));
}

void Translator::close_kernel(std::uint64_t blocks_in_file) {
  const std::uint64_t blocks = header_.launch.grid.volume();
  if (blocks_in_file < blocks) findings_.lack(kAbsentBlocks, blocks - blocks_in_file);
}

}  // namespace smemsim::accelsim
