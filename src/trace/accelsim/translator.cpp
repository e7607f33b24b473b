#include "src/trace/accelsim/translator.h"

#include <algorithm>
#include <utility>

namespace smemsim::accelsim {
namespace {

using sass::Role;

constexpr std::string_view kApproximation =
    "Timing is approximate: a warp waits for the shared loads whose registers it uses, and every other "
    "instruction takes one issue slot and no latency.";
constexpr std::string_view kNoWindow =
    "Generic accesses were skipped: the header gives no '-shmem base_addr'.";
constexpr std::string_view kLostCopy =
    "LDGSTS copies were skipped: grouping dropped their shared addresses, which the raw .trace still has.";
constexpr std::string_view kOldPredication =
    "Predicated accesses may have wrong addresses: tracers before November 2020 also encoded lanes outside "
    "the mask.";
constexpr std::string_view kUnnamedBarrier =
    "Barriers for part of a block were taken as barrier 0 for all of it: their numbers are not recorded.";
constexpr std::string_view kAbsentBlocks =
    "Blocks of the grid are not in the file: they recorded nothing, or the file was cut between blocks.";

/// Lines have an immediate after their addresses from this version of the tracer on, and two from this.
constexpr unsigned kFirstWithImmediate = 4;
constexpr unsigned kFirstWithTwoImmediates = 5;

std::optional<std::uint64_t> read_immediate(sass::Fields& fields) {
  if (!fields.at_number()) return std::nullopt;
  return fields.signed_decimal("an immediate");
}

/// The value of the first register that version 6 recorded, if all lanes agree on it.
std::optional<std::uint64_t> read_register_value(sass::Fields& fields) {
  if (fields.done() || fields.word("Val") != "Val" || fields.decimal("a count of values") != 1)
    return std::nullopt;
  return fields.hex("a register's value");
}

}  // namespace

Translator::Translator(const Header& header, const TextSource& source, sass::Findings& findings)
    : header_(header),
      source_(source),
      findings_(findings),
      window_(header.shared_base),
      parser_(header.has_source_lines) {}

Role Translator::translate(sass::Fields& fields, OpenWarp& warp) {
  line_ = &parser_.parse(fields);
  const Role role = line_->opcode.role;
  if (role == Role::kMarker) return role;
  warp.is_running = role != Role::kExit || line_->mask == 0;
  warp.scoreboard.use(line_->sources);

  const bool follows_copy = std::exchange(warp.after_copy, false);
  // With an empty mask every lane was predicated off, and the addresses mean nothing.
  if (line_->mask != 0) {
    if (line_->opcode.may_access() && add_access(fields, warp)) return role;
    if (role == Role::kBarrier && add_barrier(fields, warp)) return role;
    if (role == Role::kAsyncCopy && follows_copy) return role;  // the global half of the same instruction
  }
  add_other(fields, warp);
  return role;
}

inline bool Translator::add_access(sass::Fields& fields, OpenWarp& warp) {
  const sass::Opcode& opcode = line_->opcode;
  read_addresses(fields);
  if (opcode.role != Role::kShared || !addresses_.is_spaced_offsets()) return add_lane_by_lane(warp);
  const LaneMask active = line_->mask & opcode.op.address_lanes();
  if (active == 0) return false;

  const Spacing spacing = addresses_.spacing();
  const Address highest = std::max(spacing.at(lowest_lane(active)), spacing.at(highest_lane(active)));
  warp.extent = std::max(warp.extent, highest + opcode.op.bytes);
  issue(warp, active);
  warp.stream.append(instruction_, spacing);
  return true;
}

bool Translator::add_lane_by_lane(OpenWarp& warp) {
  const sass::Opcode& opcode = line_->opcode;
  const sass::RecordedAddresses& addresses = addresses_.lanes();
  const LaneMask active = window_.shared_lanes(opcode, addresses, line_->mask);
  if (active == 0) return false;

  issue(warp, active);
  window_.to_offsets(opcode, addresses, instruction_.address);
  warp.extent = std::max(warp.extent, sass::end_of(instruction_));
  warp.after_copy = opcode.role == Role::kAsyncCopy;
  warp.stream.append(instruction_);
  return true;
}

inline void Translator::read_addresses(sass::Fields& fields) {
  if (!line_->has_addresses) fields.fail(std::string(line_->mnemonic) + " has a width of 0 and no addresses");
  addresses_.read(fields, line_->mask);
  if (header_.version < kFirstWithImmediate && (fields.at_number() || addresses_.has_odd_stride())) {
    if (line_->opcode.role == Role::kShared && line_->mask != kAllLanes) findings_.count(kOldPredication);
  }
}

bool Translator::add_barrier(sass::Fields& fields, OpenWarp& warp) {
  // A diverged warp reaches one barrier in several lines, whose masks are disjoint.
  const bool is_same_barrier = warp.barrier_lanes != 0 && (warp.barrier_lanes & line_->mask) == 0;
  warp.barrier_lanes = line_->mask | (is_same_barrier ? warp.barrier_lanes : 0);
  if (is_same_barrier) return false;
  issue(warp, kAllLanes);
  read_barrier_operands(fields);
  warp.stream.append(instruction_, Spacing{});
  instruction_.header() = {};  // accesses leave the barrier's fields alone
  return true;
}

void Translator::read_barrier_operands(sass::Fields& fields) {
  std::optional<std::uint64_t> number = read_immediate(fields);
  std::optional<std::uint64_t> threads = read_immediate(fields);
  if (!threads || header_.version < kFirstWithTwoImmediates) {
    // The one immediate is the thread count if there is one, and else the number of a barrier for all.
    threads = number >= kWarpSize ? number : std::nullopt;
    number = std::nullopt;
  } else if (!line_->sources.empty()) {
    threads = number;
    number = read_register_value(fields);
  }

  const std::uint64_t warps = threads.value_or(0) / kWarpSize;
  const bool is_partial = warps != 0 && warps < header_.launch.warps;
  if (number) {
    instruction_.barrier_id = *number % kBarriersPerBlock;
    instruction_.barrier_warps = is_partial ? warps : 0;
  } else if (is_partial) {
    findings_.count(kUnnamedBarrier);
  }
}

void Translator::add_other(sass::Fields& fields, OpenWarp& warp) {
  Scoreboard& scoreboard = warp.scoreboard;
  scoreboard.use(line_->destinations);
  scoreboard.issue_other();
  if (line_->mask == 0) return;
  if (!line_->opcode.skipped.empty()) findings_.count(line_->opcode.skipped);
  switch (line_->opcode.role) {
    case Role::kGeneric:
      if (!window_.is_known()) findings_.count(kNoWindow);
      break;
    case Role::kAsyncCopy: findings_.count(kLostCopy); break;
    case Role::kCommitCopies: scoreboard.commit_copies(); break;
    case Role::kAwaitCopies: scoreboard.await_copies(read_immediate(fields).value_or(0)); break;
    case Role::kExit:
      if (line_->mask == kAllLanes) scoreboard.retire();
      break;
    default: break;
  }
}

inline void Translator::issue(OpenWarp& warp, LaneMask active) {
  InstructionLine& line = *line_;
  if (!line.site) {
    line.site = findings_.sites.site_of({line.pc, line.source_line, line.opcode.op}, line.mnemonic,
                                        source_.line_number());
  }
  instruction_.op = line.opcode.op;
  instruction_.active = active;
  instruction_.site = *line.site;
  instruction_.line = sass::instruction_line(source_);
  warp.scoreboard.issue(instruction_);
  // Results return in order, so a load need not wait to overwrite an earlier one's register.
  warp.scoreboard.produce(line.destinations);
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
  return findings_.make_block(header_.launch, index, std::move(streams), extent);
}

void Translator::close_kernel(std::uint64_t blocks_in_file) {
  const std::uint64_t blocks = header_.launch.grid.volume();
  if (blocks_in_file < blocks) findings_.count(kAbsentBlocks, blocks - blocks_in_file);
}

}  // namespace smemsim::accelsim
