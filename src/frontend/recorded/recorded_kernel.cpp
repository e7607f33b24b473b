#include "src/frontend/recorded/recorded_kernel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "src/support/text.h"

namespace smemsim::recorded {
namespace {

constexpr std::string_view kPastAllocation =
    "Blocks reach past their recorded shared size, and were given the room. That is usual from sm_90 on, "
    "where the chip's reserved bytes come first.";
constexpr std::size_t kMostNamedOpcodes = 6;
constexpr std::size_t kLongestNamedOpcode = 40;

}  // namespace

Findings::Tally& Findings::tally_of(std::string_view text) {
  const auto found = std::ranges::find(tallies_, text, &Tally::text);
  return found != tallies_.end() ? *found : tallies_.emplace_back(Tally{text});
}

void Findings::leave_out(std::string_view text, std::uint64_t times) {
  Tally& tally = tally_of(text);
  tally.times += times;
  tally.leaves_out_traffic = true;
}

void Findings::lose_waits(std::string_view text, std::uint64_t times) {
  Tally& tally = tally_of(text);
  tally.times += times;
  tally.leaves_out_waits = true;
}

void Findings::lack(std::string_view text, std::uint64_t times) {
  leave_out(text, times);
  tally_of(text).is_placed = true;
}

void Findings::skip(const Opcode& opcode, std::string_view mnemonic) {
  Tally& tally = tally_of(opcode.skipped);
  ++tally.times;
  tally.leaves_out_traffic = true;
  tally.leaves_out_waits = opcode.orders_warps;
  tally.skipped = opcode.role;
  const std::string_view name = mnemonic.substr(0, kLongestNamedOpcode);
  std::vector<std::string>& named = tally.opcodes;
  if (named.size() < kMostNamedOpcodes && std::ranges::find(named, name) == named.end())
    named.emplace_back(name);
}

std::vector<Note> Findings::notes() const {
  std::vector<Note> notes;
  for (const Tally& tally : tallies_) {
    if (tally.skipped == Role::kFailedAtomic && sites.has_cas())
      continue;  // the loop was simulated in its place
    Note& note = notes.emplace_back(
        Note{std::string(tally.text), tally.times, tally.leaves_out_traffic, tally.leaves_out_waits});
    note.is_placed = tally.is_placed;
    if (!tally.opcodes.empty()) note.text += printable(fmt::format(": {}.", fmt::join(tally.opcodes, ", ")));
  }
  if (sites.is_full()) {
    notes.push_back(
        {"PCs after the first " + grouped(PcSites::kMostSites) + " share one site an operation."});
  }
  return notes;
}

std::unique_ptr<Block> Findings::make_block(const LaunchHeader& launch, std::uint64_t index,
                                            std::vector<PackedStream> warps, Address extent) {
  warps.resize(std::max<std::size_t>(warps.size(), launch.warps));

  BlockInfo info{index, static_cast<unsigned>(warps.size()), launch.shared_bytes, launch.inferred_reach};
  info.registers = launch.code.registers;
  if (extent > std::max(info.shared_bytes.value_or(0), info.reach)) {
    info.reach = extent;
    if (launch.shared_bytes) count(kPastAllocation);
  }
  return std::make_unique<PackedBlock>(info, std::move(warps));
}

}  // namespace smemsim::recorded
