// What machine code reads about its launch: special registers, and the words that the driver puts into
// constant bank 0. Their places were read from what ptxas 13.0 makes of PTX's special registers.
#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "src/frontend/cuda/machine/environment.h"
#include "src/support/text.h"

namespace smemsim::cuda {
namespace {

constexpr std::uint32_t kAbsent = 1 << 20;

/// Offsets in bank 0.
struct DriverLayout {
  unsigned first_target;
  std::uint32_t block_size;  ///< x, y and z
  std::uint32_t grid;
  std::uint32_t dynamic_bytes;
  std::uint32_t stack;
  // Generic addresses.
  std::uint32_t shared_window = kAbsent;
  std::uint32_t local_window;
  std::uint32_t bank_0 = kAbsent;
  std::uint32_t parameters = kAbsent;
  std::uint32_t bank_3;
  // The driver's part of shared memory: its size; then its end and the start of its second half.
  std::uint32_t reserved_size = kAbsent;
  std::uint32_t reserved_offsets = kAbsent;
  // Clusters.
  std::uint32_t is_in_cluster = kAbsent;
  std::uint32_t cluster_size = kAbsent;
  std::uint32_t cluster_reciprocal = kAbsent;
  std::uint32_t cluster_count = kAbsent;
  std::uint32_t cluster_blocks = kAbsent;
};

// clang-format off
constexpr std::array<DriverLayout, 4> kLayouts{{
    {100, 0x360, 0x370, 0x2ac, 0x37c, kAbsent, 0x2f8, kAbsent, 0x348, 0x120, 0x16c, 0x278,
     0x36c, 0x2a0, 0x2b0, 0x2c0, 0x2cc},
    {90, 0x0, 0xc, 0x2c, 0x28, kAbsent, 0x20, kAbsent, 0x198, 0xd0, 0x114, 0x68,
     0x140, 0x144, 0x150, 0x15c, 0x188},
    {80, 0x0, 0xc, 0x2c, 0x28, 0x18, 0x20, 0x40, kAbsent, 0x50, 0x114, 0x120},
    {0, 0x0, 0xc, 0x2c, 0x28, 0x18, 0x20, 0x40, kAbsent, 0x50},
}};
// clang-format on

/// Any address in the local window would do.
constexpr std::uint32_t kStackTop = kLargestAllocation - 1024;

const DriverLayout& layout_of(const Program& program) {
  return *std::ranges::find_if(
      kLayouts, [&](const DriverLayout& layout) { return program.module->target >= layout.first_target; });
}

/// Which of `count` words from `first` on lies at `offset`.
std::optional<unsigned> word_among(std::uint64_t offset, std::uint32_t first, unsigned count) {
  const std::uint64_t index = (offset - first) / kWordBytes;
  return index < count ? std::optional<unsigned>(index) : std::nullopt;
}

}  // namespace

bool Environment::is_per_cluster_size(std::uint64_t bank, std::uint64_t offset) const {
  return program_.module->target >= 100 && bank == 0 && offset >= 0x230 && offset < 0x2d0;
}

Operand Environment::in_trailing_reserve(std::uint32_t offset) {
  program_.trailing_reserve = kReservedBytes;
  const Operand dynamic =
      program_.may_have_dynamic_array() ? Operand::special(Special::kDynamicBytes) : Operand{};
  const Operand end =
      compute({Opcode::kAdd, kU32},
              {dynamic, Operand::constant(program_.static_shared_bytes + kAllocationStep - 1 + offset)});
  return compute({Opcode::kAnd, kU32}, {end, Operand::constant(~(kAllocationStep - 1))});
}

Operand Environment::driver_word(std::uint64_t offset) {
  const DriverLayout& layout = layout_of(program_);
  if (const auto axis = word_among(offset, layout.block_size, 3))
    return fixed(Operand::special(Special::kBlockSizeX, *axis));
  if (const auto axis = word_among(offset, layout.grid, 3))
    return fixed(Operand::special(Special::kGridX, *axis));
  if (offset == layout.dynamic_bytes) return fixed(Operand::special(Special::kDynamicBytes));
  if (offset == layout.stack) return Operand::constant(kStackTop);
  if (offset == layout.bank_3) map_bank(3);
  for (const auto& [place, address] : {std::pair{layout.shared_window, region::start(region::kShared)},
                                       {layout.local_window, region::start(region::kLocal)},
                                       {layout.bank_0, bank_address(0)},
                                       {layout.parameters, bank_address(0) + attributes_.first_parameter},
                                       {layout.bank_3, bank_address(3)}}) {
    if (const auto half = word_among(offset, place, 2))
      return Operand::constant(kU32.extend(address >> 32 * *half));
  }
  // These two are assumed, as they are for PTX.
  if (const auto which = word_among(offset, layout.reserved_offsets, 2))
    return program_.reserved_bytes != 0 ? Operand::constant(kReservedBytes >> *which)
                                        : in_trailing_reserve(kReservedBytes >> *which);
  if (offset == layout.reserved_size) return Operand::constant(kReservedBytes);
  return cluster_word(offset);
}

Operand Environment::cluster_word(std::uint64_t offset) {
  const DriverLayout& layout = layout_of(program_);
  const Extents cluster = program_.cluster();
  const LaunchRules& rules = program_.kernel->rules;
  if (offset == layout.is_in_cluster) return Operand::constant(rules.needs_cluster || rules.cluster ? 1 : 0);
  Operand word;
  if (offset == layout.cluster_blocks) word = Operand::constant(volume(cluster));
  if (const auto axis = word_among(offset, layout.cluster_size, 3)) word = Operand::constant(cluster[*axis]);
  if (const auto axis = word_among(offset, layout.cluster_count, 3))
    word = compute({Opcode::kDivide, kU32},
                   {Operand::special(Special::kGridX, *axis), Operand::constant(cluster[*axis])});
  if (const auto axis = word_among(offset, layout.cluster_reciprocal, 3)) {
    // The code multiplies by it and drops the fraction, so it must not be too small.
    const float reciprocal = 1.0F / static_cast<float>(std::max(cluster[*axis], 1U));
    const bool is_exact = std::has_single_bit(cluster[*axis]);
    word = Operand::constant(
        std::bit_cast<std::uint32_t>(is_exact ? reciprocal : std::nextafter(reciprocal, 1.0F)));
  }
  program_.looks_at_cluster |= static_cast<bool>(word);
  return word ? word
              : unknown(fmt::format("c[0x0][{:#x}], which the driver sets and smemsim does not", offset));
}

Operand Environment::cluster_rank() {
  Operand& rank = specials_["SR_CgaCtaId"];
  if (rank) return rank;
  rank = Operand::constant(0);
  const Extents cluster = program_.cluster();
  for (unsigned axis = cluster.size(); axis-- > 0;) {
    if (cluster[axis] == 1) continue;
    const Operand size = Operand::constant(cluster[axis]);
    rank = compute(
        {Opcode::kMultiply, kU32},
        {rank, size, compute({Opcode::kRemainder, kU32}, {Operand::special(Special::kBlockX, axis), size})});
  }
  return rank;
}

Operand Environment::special_register(std::string_view name) {
  using enum Special;
  static const std::map<std::string_view, Special> kSpecials{
      {"SR_TID.X", kThreadX},    {"SR_TID.Y", kThreadY},     {"SR_TID.Z", kThreadZ},
      {"SR_CTAID.X", kBlockX},   {"SR_CTAID.Y", kBlockY},    {"SR_CTAID.Z", kBlockZ},
      {"SR_LANEID", kLane},      {"SR_EQMASK", kLaneBit},    {"SR_LTMASK", kLanesBelow},
      {"SR_LEMASK", kLanesUpTo}, {"SR_GTMASK", kLanesAbove}, {"SR_GEMASK", kLanesFrom}};
  if (const auto found = kSpecials.find(name); found != kSpecials.end())
    return fixed(Operand::special(found->second));
  if (name == "SRZ" || name == "SR_CgaSize") return Operand::constant(0);
  if (name == "SR_SWINHI") return Operand::constant(region::start(region::kShared) >> 32);
  if (name == "SR_LWINHI") return Operand::constant(region::start(region::kLocal) >> 32);
  if (name == "SR_SMEMSZ" && program_.module->target / 10 == 8) return in_trailing_reserve(kReservedBytes);
  if (name == "SR_CgaCtaId") return cluster_rank();
  if (name != "SR_VIRTID") return unknown("the special register " + in_quotes(name));
  Operand& id = specials_[name];
  return id ? id
            : id = compute({Opcode::kMultiply, kU32},
                           {Operand::special(kWarp), Operand::constant(1 << 8), Operand::special(kLane)});
}

}  // namespace smemsim::cuda
