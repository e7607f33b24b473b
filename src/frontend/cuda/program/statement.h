#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "models/isa/operation.h"
#include "src/frontend/cuda/parse/body.h"
#include "src/frontend/cuda/program/causes.h"
#include "src/frontend/cuda/program/computation.h"
#include "src/frontend/cuda/program/machine_instruction.h"

namespace smemsim::cuda {

using RegisterId = std::uint32_t;

/// Special registers. Those up to kWarp differ between a block's threads.
// clang-format off
enum class Special : std::uint8_t {
  kThreadX, kThreadY, kThreadZ, kLane, kLanesBelow, kLanesUpTo, kLaneBit, kLanesFrom, kLanesAbove, kWarp,
  kBlockSizeX, kBlockSizeY, kBlockSizeZ, kBlockX, kBlockY, kBlockZ, kGridX, kGridY, kGridZ, kDynamicBytes,
  kLiveLanes,  ///< those of the warp that have not ended
};
// clang-format on

struct Operand {
  enum class Kind : std::uint8_t {
    kNone,  ///< reads as 0, and discards what is written to it
    kRegister,
    kConstant,
    kSharedSymbol,  ///< the offset of a shared array: a constant that the assembler learns late
    kFrameOffset,   ///< an address in the running function's local memory
    kSpecial,
    kUnknown,  ///< `value` is the cause
    // Only in machine code.
    kPair,     ///< two 32-bit registers as 64 bits; the halves of `value` number them
    kNegated,  ///< the opposite of a predicate register
  };

  Kind kind = Kind::kNone;
  std::uint64_t value = 0;

  static constexpr Operand constant(std::uint64_t value) { return {Kind::kConstant, value}; }
  static constexpr Operand unknown(Cause cause) { return {Kind::kUnknown, cause}; }
  /// With an `axis`, `which` is the x of a register that has three.
  static constexpr Operand special(Special which, unsigned axis = 0) {
    return {Kind::kSpecial, static_cast<std::uint64_t>(which) + axis};
  }

  static constexpr Operand pair(RegisterId low, RegisterId high) {
    return {Kind::kPair, std::uint64_t{high} << 32 | low};
  }

  constexpr Operand low() const { return {Kind::kRegister, kU32.extend(value)}; }
  constexpr Operand high() const { return {Kind::kRegister, value >> 32}; }
  constexpr bool is_register() const { return kind == Kind::kRegister; }
  constexpr explicit operator bool() const { return kind != Kind::kNone; }
  constexpr bool operator==(const Operand&) const = default;
};

/// Constant memory and a kernel's parameters count as global; the parameters of calls are local.
enum class Space : std::uint8_t { kGeneric, kGlobal, kShared, kLocal };

/// The bytes of an access that one operand supplies or receives.
struct Part {
  std::uint8_t offset = 0;
  std::uint8_t bytes = 0;

  bool operator==(const Part&) const = default;
};

/// How the lanes of an atomic are combined into one lane's update before it is issued.
enum class Aggregation : std::uint8_t { kNever, kAlways, kInFullWarps };

/// A memory access at `sources[0] + offset`. The further sources are its data.
struct Access {
  Operation op{};
  Space space = Space::kGeneric;
  std::int64_t offset = 0;
  std::vector<Part> parts{};  ///< for each result of a load or datum of a store; none if they are unknown
  bool is_signed = false;     ///< a load extends its parts with their sign
  bool is_volatile = false;
  bool is_extended = false;  ///< a load's registers are wider than its parts
  std::uint16_t byte_mask =
      0;  ///< the bytes that are used, if the compiler has marked a load as partly unused
  Aggregation aggregation = Aggregation::kNever;
  std::uint16_t joined = 0;  ///< how many accesses of the PTX it stands for, if several
  bool is_narrowed = false;

  /// The size of one of its elements.
  unsigned value_bytes() const {
    return parts.empty() ? std::min<unsigned>(op.bytes, 8) : parts.front().bytes;
  }
  bool may_be_shared() const { return space == Space::kShared || space == Space::kGeneric; }
};

/// The lane whose address a part of `lane` comes from or goes to in an ldmatrix or stmatrix, and the offset
/// there. This is for the part's first 16 bits if `half` is 0, and for the others if it is 1.
constexpr std::pair<unsigned, unsigned> matrix_place(const Operation& op, unsigned lane, const Part& part,
                                                     unsigned half) {
  unsigned row = lane / 4;
  unsigned column = lane % 4 * 2 + half;
  if (op.transposed) std::swap(row, column);
  return {part.offset / kWordBytes * kMatrixRows + row, 2 * column};
}

enum class Action : std::uint8_t {
  kCompute,
  kAccess,
  kOpaque,  ///< its results are unknown
  /// An access that is not simulated. Sources: an address, how many bytes it writes there (none if that is
  /// unknown), and its other registers.
  kOpaqueAccess,
  kCall,      ///< of the function at `sources[0]`; `mode` counts its results
  kBarrier,   ///< sources: the barrier, the number of threads, and the predicate of a reduction
  kMbarrier,  ///< see command_statements.h for these two
  kCommand,
  // Lanes take the rest together. The last source is the mask of those lanes, if there is one.
  kWarpSync,
  kShuffle,
  kVote,
  kMatch,
  kReduce,  ///< by `computation`
};

// The values of `Statement::mode`.
enum class OpaqueMode : std::uint8_t { kAnywhere, kAtAddress };  ///< where it may use memory
enum class BarrierMode : std::uint8_t { kSync, kArrive, kCount, kAll, kAny, kClusterArrive, kClusterWait };
enum class MbarrierMode : std::uint8_t {
  kInit,
  kInvalidate,
  kArrive,
  kArriveAndDrop,
  kExpect,
  kComplete,
  kTest,            ///< whether a phase is over
  kArriveInMemory,  ///< the machine code of sm_8x keeps an mbarrier as plain data, and polls it with loads
};
/// Who makes a bulk copy. ptxas makes one plain store of those that all lanes ask for alike.
enum class CopyMode : std::uint8_t { kEachLane, kWarp, kWarpIfAlike };
enum class SyncMode : std::uint8_t {
  kMask,
  /// The mask is a convergence barrier of machine code. Lanes that no longer hold the same one have left it.
  kConvergence,
};
enum class ShuffleMode : std::uint8_t { kUp, kDown, kButterfly, kIndex };
enum class VoteMode : std::uint8_t { kAll, kAny, kUniform, kBallot };
enum class MatchMode : std::uint8_t { kAny, kAll };

/// Which shared accesses the assembler will not move across a statement that is no access itself.
enum class Fence : std::uint8_t { kNone, kStores, kAll };

/// What a statement promises about the order of other threads' accesses. A memory fence acquires and
/// releases.
struct Ordering {
  bool acquires : 1 = false;
  bool releases : 1 = false;
  bool is_atomic : 1 = false;   ///< a load or store that is relaxed, or stronger
  bool is_aligned : 1 = false;  ///< all lanes of the warp must execute this same instruction
};

/// A stretch of a function's local memory.
struct FrameRange {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

/// One step of a warp. An instruction becomes one or a few. Of those of a machine instruction, exactly one is
/// not free; that goes for branches too, whose exits take no issue slot.
struct Statement {
  Action action = Action::kCompute;
  std::uint8_t mode = 0;
  Fence fence = Fence::kNone;
  bool is_free = false;         ///< takes no issue slot: a copy, or a helping step of an instruction
  bool follows_copies = false;  ///< it changes its mbarrier once the warp's cp.async have arrived
  Ordering ordering{};
  Cause cause = kKnown;  ///< of an opaque statement's results
  Computation computation{};
  Access access{};
  Operand guard{};
  std::vector<Operand> results{};
  std::vector<Operand> sources{};
  std::vector<FrameRange> passed{};  ///< a call's results, then its arguments
  std::uint32_t unmodelled = 0;      ///< a position in `Program::unmodelled`, from 1
  Origin origin{};

  bool is_access(OpKind kind) const { return action == Action::kAccess && access.op.kind == kind; }
  /// Whether a loop can learn through it what another warp has written.
  bool can_poll() const {
    return is_access(OpKind::kAtomic) || (is_access(OpKind::kLoad) && access.is_volatile);
  }
  bool can_poll_global() const {
    return can_poll() && (access.space == Space::kGlobal || access.space == Space::kGeneric);
  }
  /// Whether it is left out only when its generic address points into shared memory.
  bool is_noted_by_address() const {
    return action == Action::kOpaqueAccess && static_cast<OpaqueMode>(mode) == OpaqueMode::kAtAddress &&
           access.space == Space::kGeneric;
  }
  bool is_opaque_write() const {
    return action == Action::kOpaqueAccess && sources[1] != Operand::constant(0);
  }
  bool is_convergence_barrier() const {
    return action == Action::kWarpSync && static_cast<SyncMode>(mode) == SyncMode::kConvergence;
  }
  bool tests_mbarrier() const {
    return action == Action::kMbarrier && static_cast<MbarrierMode>(mode) == MbarrierMode::kTest;
  }
};

/// A helping step that sets `result`.
inline Statement make_step(const Computation& computation, Operand result, std::vector<Operand> sources,
                           const Origin& origin) {
  return {.is_free = true,
          .computation = computation,
          .results = {result},
          .sources = std::move(sources),
          .origin = origin};
}

}  // namespace smemsim::cuda
