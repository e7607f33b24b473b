#include "src/frontend/nvbit/logged_kernel.h"

#include <fmt/format.h>

#include <algorithm>

#include "models/isa/lane_loops.h"

namespace smemsim::nvbit {
namespace {

constexpr std::string_view kNoTiming =
    "A mem_trace log has no barriers, registers or other instructions: cycles are those of the accesses "
    "alone.";
constexpr std::string_view kNoLaunchLine =
    "The launch line is missing: the grid and the warps of a block were inferred from the accesses.";
constexpr std::string_view kNoWindow =
    "Generic accesses were skipped: --shared-base would tell which are shared.";

std::string_view ambiguity_note(ZeroPolicy policy) {
  static const auto notes = [] {
    std::array<std::string, 3> texts{"judged by the others", "taken as active", "taken as inactive"};
    for (std::string& text : texts) {
      text = fmt::format(
          "Accesses show the ambiguous address 0 (an inactive lane, or offset 0). Such lanes were {}; see "
          "--zero-lanes.",
          text);
    }
    return texts;
  }();
  return notes.at(static_cast<std::size_t>(policy));
}

}  // namespace

void LoggedKernel::add(const AccessLine& line, const recorded::Opcode& opcode,
                       const recorded::RecordedAddresses& addresses, const TextSource& source) {
  LoggedBlock& block = blocks_[{line.block.z, line.block.y, line.block.x}];
  if (block.warps.empty()) block.first_line = source.line_number();
  // A warp that only accesses other spaces still takes its place in the numbering.
  PackedStream& stream = block.warps[line.warp_slot];
  if (block.warps.size() > recorded::kMostWarpsPerBlock) {
    source.fail(
        fmt::format("block {} has more than {} warps", to_string(line.block), recorded::kMostWarpsPerBlock));
  }
  const bool follows_copy = block.after_copy.erase(line.warp_slot) != 0;
  if (!opcode.may_access()) {
    if (!opcode.skipped.empty()) skip(line, opcode, addresses);
    return;
  }

  Instruction& access = scratch_;
  access.header() = {.op = opcode.op, .line = recorded::instruction_line(source)};
  window_.to_offsets(opcode, addresses, access.address);
  access.active = active_lanes(opcode, addresses, access.address);
  if (access.active == 0) {
    if (follows_copy && opcode.op.is_copy()) stream.amend_source(recorded::source_of(opcode.op, addresses));
    return;
  }
  if (opcode.op.is_copy()) {
    recorded::await_source(access);
    block.after_copy.insert(line.warp_slot);
  }
  access.site =
      findings_.sites.site_of({.pc = line.pc, .op = opcode.op}, line.mnemonic, source.line_number());
  block.extent = std::max(block.extent, recorded::end_of(access));
  for (const unsigned lane : Lanes(access.active))
    lowest_address_ = std::min(lowest_address_, access.address[lane]);
  stream.append(access);
}

void LoggedKernel::skip(const AccessLine& line, const recorded::Opcode& opcode,
                        const recorded::RecordedAddresses& addresses) {
  if (opcode.is_generic() && !window_.is_known()) return findings_.leave_out(kNoWindow);
  const LaneMask nonzero = lanes_where([&](unsigned lane) { return addresses[lane] != 0; });
  if (window_.is_reached(opcode, addresses, nonzero != 0 ? nonzero : kAllLanes))
    findings_.skip(opcode, line.mnemonic);
}

LaneMask LoggedKernel::active_lanes(const recorded::Opcode& opcode,
                                    const recorded::RecordedAddresses& addresses,
                                    const PerLane<Address>& offsets) {
  // Every lane of the warp executes a matrix instruction.
  if (opcode.op.is_matrix()) return opcode.op.address_lanes();
  const LaneMask nonzero = lanes_where([&](unsigned lane) { return addresses[lane] != 0; });

  const LaneMask shared = window_.shared_lanes(opcode, addresses, nonzero);
  if (opcode.role == recorded::Role::kGeneric) {
    if (!window_.is_known()) findings_.leave_out(kNoWindow);
    return shared;
  }
  const bool shows_offsets = nonzero == 0 || addresses[lowest_lane(nonzero)] < recorded::kWindowBytes;
  if (nonzero == kAllLanes || !shows_offsets) return shared;
  findings_.count(ambiguity_note(zero_policy_));
  return shared | active_zero_lanes(zero_policy_, opcode.op, offsets, shared);
}

void LoggedKernel::close(recorded::LaunchHeader launch, const std::string& file) {
  launch_ = std::move(launch);
  describe(launch_, file);
  const bool is_announced = launch_.grid.volume() != 0;
  if (!is_announced) findings_.state(kNoLaunchLine);
  recorded::Dim3& grid = launch_.grid;
  for (const auto& [position, block] : blocks_) {
    const auto& [z, y, x] = position;
    if (is_announced && !grid.holds({x, y, z})) {
      throw InputError({file, block.first_line},
                       fmt::format("block {},{},{} lies outside the grid of {}", x, y, z, to_string(grid)));
    }
    grid = {std::max(grid.x, x + 1), std::max(grid.y, y + 1), std::max(grid.z, z + 1)};
    if (!is_announced) {
      launch_.warps = std::max<unsigned>(launch_.warps, block.warps.size());
      launch_.inferred_reach = std::max(launch_.inferred_reach, block.extent);
    }
    if (block.extent != 0) findings_.lose_waits(kNoTiming, 0);
  }
  // Bytes below the lowest address may be those that the chip reserves.
  if (!is_announced)
    launch_.shared_bytes = launch_.inferred_reach - std::min(lowest_address_, launch_.inferred_reach);
}

std::unique_ptr<Block> LoggedKernel::sample_from(std::uint64_t /*index*/) {
  throw InputError(
      {info().file},
      "a mem_trace log has no barriers, waits or arithmetic, so its launches cannot be estimated; "
      "record them with Accel-Sim's tracer, or give the kernel's source or binary");
}

std::unique_ptr<Block> LoggedKernel::next_block() {
  if (blocks_.empty()) return nullptr;
  auto block = blocks_.extract(blocks_.begin());
  const auto& [z, y, x] = block.key();
  std::vector<PackedStream> warps;
  for (auto& [slot, stream] : block.mapped().warps) warps.push_back(std::move(stream));
  return findings_.make_block(launch_, launch_.grid.index_of({x, y, z}), std::move(warps),
                              block.mapped().extent);
}

}  // namespace smemsim::nvbit
