#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "src/frontend/common/kernel.h"
#include "src/frontend/cuda/program/statement.h"

namespace smemsim::cuda {

using BlockId = std::uint32_t;

/// No chip has this much shared memory, nor a thread this much local memory.
inline constexpr std::uint32_t kLargestAllocation = 16 << 20;

/// A GPU allocates shared memory in steps of at least this, and lets a block use the whole last step.
inline constexpr std::uint32_t kAllocationStep = 128;
/// From sm_80 on, the driver reserves this much of each block's shared memory (documented).
inline constexpr std::uint32_t kReservedBytes = 1024;

/// `mapa` marks an address in another block of the cluster with that block's rank plus 1, from this bit on.
inline constexpr unsigned kOtherBlockShift = 24;
/// Documented: 8 are portable, and an H100 allows 16.
inline constexpr unsigned kMostClusterBlocks = 16;

/// The smallest multiple of `alignment` that is at least `offset`.
constexpr std::uint64_t aligned(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

/// How a basic block ends.
struct Exit {
  enum class Kind : std::uint8_t {
    kJump,
    kBranch,  ///< to the second target if the selector holds, and else to the first
    kTable,
    kReturn,
    kEndThread,
    kTrap,
    kSubroutine,  ///< machine code calls the second target, and `kReturn` leads back to the first
  };

  Kind kind = Kind::kReturn;
  Operand selector{};
  std::vector<BlockId> targets{};
  Origin origin{};

  static Exit jump(BlockId target, const Origin& origin) { return {Kind::kJump, {}, {target}, origin}; }
};

struct BasicBlock {
  std::vector<Statement> statements{};
  Exit exit{};
  bool forbids_unrolling = false;
  /// In the header of an unrolled loop: its registers also advance by this fraction of a step, after the
  /// loop. ptxas judges their alignment by all their steps.
  std::uint8_t step_divisor = 1;
  /// On the way from a `break` to where the loop's exits meet. Lanes run it at once, without waiting for
  /// others.
  bool follows_break = false;
};

struct Function {
  std::vector<BasicBlock> blocks;  ///< the entry first
  RegisterId registers = 0;
  std::uint32_t frame_bytes = 0;
  std::vector<FrameRange> passed;  ///< results, then parameters

  Operand new_register() { return {Operand::Kind::kRegister, registers++}; }
};

/// The address space is cut into regions so large that no index leads from one into another.
namespace region {

inline constexpr unsigned kBits = 40;
/// Machine code has constant banks, and no addresses of functions.
enum : std::uint64_t { kShared = 1, kLocal, kFunctions, kConstantBanks = kFunctions, kFirstVariable };

constexpr std::uint64_t of(std::uint64_t address) { return address >> kBits; }
/// Its middle, so that a negative offset stays inside it.
constexpr std::uint64_t start(std::uint64_t region) { return (2 * region + 1) << (kBits - 1); }

}  // namespace region

/// Where an access goes that names `space`.
constexpr Space space_at(Space space, std::uint64_t address) {
  if (space != Space::kGeneric) return space;
  const std::uint64_t window = region::of(address);
  return window == region::kShared  ? Space::kShared
         : window == region::kLocal ? Space::kLocal
                                    : Space::kGlobal;
}

constexpr bool is_in_other_block(std::uint32_t shared_address) {
  return (shared_address >> kOtherBlockShift) - 1 < kMostClusterBlocks;
}

struct SharedVariable {
  const Variable* declared = nullptr;
  std::uint32_t offset = 0;
  std::vector<const Variable*> aliases{};  ///< other dynamic arrays that start at the same place
};

struct GlobalVariable {
  const Variable* declared = nullptr;
  std::vector<std::uint8_t> initial{};         ///< zeros follow
  std::optional<std::uint32_t> bank_offset{};  ///< where it also appears in `region::kConstantBanks`
  bool has_open_type = false;  ///< a parameter that the code only copies, so that nothing tells its type
};

/// One kernel with all that it uses. It points into its module.
struct Program {
  const Module* module = nullptr;
  const Routine* kernel = nullptr;
  std::vector<std::unique_ptr<Body>> bodies{};
  std::vector<Function> functions{};              ///< the kernel first
  std::deque<MachineInstruction> machine_code{};  ///< that origins point to; empty for PTX
  std::deque<Variable> machine_variables{};       ///< that `globals` point to
  unsigned registers = 0;                         ///< of a thread on the chip; 0 for PTX

  std::vector<SharedVariable> shared{};  ///< in rising order; dynamic arrays come last
  /// The driver's part of shared memory, which comes first. It is 0 unless the kernel asks where that lies.
  std::uint32_t reserved_bytes = 0;
  std::uint32_t static_shared_bytes = 0;  ///< with the reserved ones
  /// Machine code before sm_90 has the driver's part after all else. This is its size, if the kernel asks for
  /// it.
  std::uint32_t trailing_reserve = 0;
  unsigned barriers = 0;  ///< as ptxas counts them
  /// The kernel's parameters, then other variables. Each has a region, from `region::kFirstVariable` on.
  std::vector<GlobalVariable> globals{};
  std::vector<Note> unmodelled{};  ///< on shared traffic that is left out
  Causes causes{};
  bool is_partly_assembled = false;  ///< some function was too large or too tangled for the joining pass
  bool looks_at_cluster = false;     ///< it reads the cluster's shape, or its own place in it
  bool maps_addresses = false;       ///< it has a `mapa`, and so may reach into other blocks
  bool has_cluster_barrier = false;
  bool reads_shared_window = false;  ///< machine code fetches the generic address of shared memory

  /// For `Statement::unmodelled`.
  std::uint32_t note(const std::string& text, bool leaves_out_waits = false) {
    const std::uint32_t index = std::ranges::find(unmodelled, text, &Note::text) - unmodelled.begin();
    if (index == unmodelled.size()) unmodelled.push_back({text, 0, true, leaves_out_waits});
    return index + 1;
  }

  bool is_machine_code() const { return !machine_code.empty(); }
  Extents cluster() const { return kernel->rules.cluster.value_or(Extents{1, 1, 1}); }
  /// Whether a block may have others in its cluster. If the kernel states no size, the host chooses one.
  bool may_share_cluster() const {
    return kernel->rules.cluster ? volume(cluster()) > 1 : looks_at_cluster || kernel->rules.needs_cluster;
  }
  /// Whether only a chip with clusters can run it.
  bool uses_clusters() const {
    return volume(cluster()) > 1 || kernel->rules.needs_cluster || has_cluster_barrier;
  }
  bool has_dynamic_array() const { return !shared.empty() && shared.back().declared->bytes == 0; }
  /// Machine code without its PTX does not say what arrays it has.
  bool may_have_dynamic_array() const { return has_dynamic_array() || (is_machine_code() && shared.empty()); }
  /// The array that starts nearest below an address, or null.
  const SharedVariable* array_at(std::uint32_t address) const {
    const auto above = std::ranges::upper_bound(shared, address, {}, &SharedVariable::offset);
    return above == shared.begin() ? nullptr : &above[-1];
  }
};

}  // namespace smemsim::cuda
