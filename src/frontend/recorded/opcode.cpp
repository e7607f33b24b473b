#include "src/frontend/recorded/opcode.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "src/frontend/recorded/harmless_opcodes.h"
#include "src/support/text.h"

namespace smemsim::recorded {
namespace {

// A report adds the opcodes to each of these.
constexpr std::string_view kUnknownForm = "Shared-memory instructions of an unknown form were skipped";
constexpr std::string_view kUnknownOpcode =
    "Unknown instructions, which may use shared memory or order warps, were skipped";
constexpr std::string_view kBulkCopy =
    "Bulk copies and fills were skipped, as their shared addresses are not recorded";
constexpr std::string_view kTensorOperand =
    "The shared operands of matrix products were skipped, as they are not recorded";
constexpr std::string_view kAsyncBarrier =
    "Operations on mbarriers and asynchronous stores were skipped, so no warp waits for them";
constexpr std::string_view kNoRetryLoop =
    "Generic atomics were skipped, as shared memory runs them as a loop of compare-and-swap that the "
    "recording lacks";

/// An opcode cut at its dots. Only whole parts are compared: LDS is a prefix of LDSM.
class Parts {
 public:
  explicit Parts(std::string_view text) : parts_(split(text, '.')) {}

  const std::string& stem() const { return parts_.front(); }
  bool is(std::initializer_list<std::string_view> stems) const {
    return std::ranges::find(stems, stem()) != stems.end();
  }
  bool has(std::string_view suffix) const {
    return std::find(parts_.begin() + 1, parts_.end(), suffix) != parts_.end();
  }
  /// The value that goes with the first of these suffixes that is present.
  template <class T>
  std::optional<T> choose(std::initializer_list<std::pair<std::string_view, T>> choices) const {
    for (const auto& [suffix, value] : choices) {
      if (has(suffix)) return value;
    }
    return std::nullopt;
  }
  /// Whether a suffix gives a size or a type, such as `96` or `F16x8`, that is not among those known.
  bool has_unknown_size() const {
    constexpr std::array<std::string_view, 20> kKnown{"2",   "4",   "8",   "16",  "32",    "64",    "128",
                                                      "256", "U8",  "S8",  "U16", "S16",   "U32",   "S32",
                                                      "F32", "U64", "S64", "F64", "F16x2", "BF16x2"};
    return std::any_of(parts_.begin() + 1, parts_.end(), [&](const std::string& part) {
      const std::size_t digits = part.find_first_not_of("BFSU");
      const bool is_size = digits != part.npos && part[digits] >= '0' && part[digits] <= '9';
      return is_size && std::ranges::find(kKnown, part) == kKnown.end();
    });
  }

 private:
  std::vector<std::string> parts_;
};

unsigned lane_bytes(const Parts& parts) {
  return parts
      .choose<unsigned>({{"U8", 1},
                         {"S8", 1},
                         {"8", 1},
                         {"U16", 2},
                         {"S16", 2},
                         {"16", 2},
                         {"64", 8},
                         {"U64", 8},
                         {"S64", 8},
                         {"F64", 8},
                         {"128", 16},
                         {"256", 32}})
      .value_or(kWordBytes);
}

std::optional<Operation> matrix_operation(OpKind kind, const Parts& parts) {
  const std::optional<bool> transposed = parts.choose<bool>({{"M88", false}, {"MT88", true}});
  if (!transposed) return std::nullopt;
  return Operation::matrix(kind, parts.choose<unsigned>({{"2", 2}, {"4", 4}}).value_or(1), *transposed);
}

NumberType number_type(AtomicOp atomic, const Parts& parts) {
  using enum AtomicOp;
  using enum NumberType;
  if (atomic == kAnd || atomic == kOr || atomic == kXor || atomic == kExch || atomic == kCas) return kBits;
  return parts
      .choose<NumberType>({{"S32", kSigned},
                           {"S64", kSigned},
                           {"F32", kFloat},
                           {"F64", kFloat},
                           {"F16x2", kHalf},
                           {"BF16x2", kBfloat}})
      .value_or(kUnsigned);
}

std::optional<Operation> atomic_operation(OpKind kind, const Parts& parts) {
  using enum AtomicOp;
  const std::optional<AtomicOp> atomic = parts.choose<AtomicOp>({{"POPC", kAddOne},
                                                                 {"ADD", kAdd},
                                                                 {"MIN", kMin},
                                                                 {"MAX", kMax},
                                                                 {"INC", kInc},
                                                                 {"DEC", kDec},
                                                                 {"AND", kAnd},
                                                                 {"OR", kOr},
                                                                 {"XOR", kXor},
                                                                 {"EXCH", kExch},
                                                                 {"CAS", kCas},
                                                                 {"CAST", kCas}});
  if (!atomic) return std::nullopt;
  return Operation::update(*atomic == kAddOne ? OpKind::kReduction : kind, *atomic,
                           number_type(*atomic, parts), lane_bytes(parts));
}

/// The banks' own atomics are those on 32-bit integers and the 64-bit swaps. For any other, ptxas 13 follows
/// the generic ATOM with a test of its success and a loop around ATOMS.CAST.SPIN (seen in its sm_90 code).
bool fails_in_shared_memory(const Operation& op) {
  if (op.kind != OpKind::kAtomic || op.atomic == AtomicOp::kCas || op.atomic == AtomicOp::kExch) return false;
  const bool is_integer =
      op.type == NumberType::kBits || op.type == NumberType::kUnsigned || op.type == NumberType::kSigned;
  return !is_integer || op.bytes > kWordBytes;
}

std::optional<Opcode> decode_access(const Parts& parts) {
  using enum OpKind;
  const auto plain = [&](OpKind kind) { return Operation::plain(kind, lane_bytes(parts)); };
  const auto access = [&](Role role, const std::optional<Operation>& op) -> Opcode {
    const bool is_generic = role == Role::kGeneric;
    if (!op || parts.has_unknown_size() || std::ranges::find(all_operations(), *op) == all_operations().end())
      return {is_generic ? Role::kSkippedGeneric : Role::kSkipped, Operation{}, kUnknownForm};
    if (is_generic && fails_in_shared_memory(*op)) return {Role::kFailedAtomic, Operation{}, kNoRetryLoop};
    return {role, *op};
  };

  // Kepler has no atomics, but a load that locks and a store that unlocks.
  if (parts.is({"LDS", "LDSLK"})) return access(Role::kShared, plain(kLoad));
  if (parts.is({"STS", "STSCUL", "STSUL"})) return access(Role::kShared, plain(kStore));
  if (parts.is({"LDSM"})) return access(Role::kShared, matrix_operation(kLoadMatrix, parts));
  if (parts.is({"STSM"})) return access(Role::kShared, matrix_operation(kStoreMatrix, parts));
  if (parts.is({"ATOMS"})) return access(Role::kShared, atomic_operation(kAtomic, parts));
  if (parts.is({"LD"})) return access(Role::kGeneric, plain(kLoad));
  if (parts.is({"ST"})) return access(Role::kGeneric, plain(kStore));
  if (parts.is({"ATOM"})) return access(Role::kGeneric, atomic_operation(kAtomic, parts));
  if (parts.is({"RED"})) return access(Role::kGeneric, atomic_operation(kReduction, parts));
  if (parts.is({"LDGSTS"}))
    return access(Role::kAsyncCopy,
                  plain(parts.has("BYPASS") && parts.has("128") ? kBypassCopy : kAsyncCopy));
  return std::nullopt;
}

}  // namespace

unsigned lane_bytes_of(std::string_view text) { return lane_bytes(Parts(text)); }

Opcode decode_opcode(std::string_view text) {
  const Parts parts(text);
  if (const std::optional<Opcode> access = decode_access(parts)) return *access;
  if (parts.is({"LDGDEPBAR"})) return {Role::kCommitCopies, Operation::plain(OpKind::kCopyCommit)};
  if (parts.is({"DEPBAR"})) return {Role::kAwaitCopies, Operation::copy_wait(0)};
  if (parts.is({"SHFL", "MOVM"})) return {Role::kShuffle, Operation::plain(OpKind::kShuffle)};
  if (parts.is({"BAR"}))
    return {Role::kBarrier, Operation::barrier(parts.has("ARV") ? OpKind::kBarrierArrive : OpKind::kBarrier)};
  // A cluster's barrier comes in two halves. The wait stands for both, which orders at least as much.
  if (parts.is({"UCGABAR_WAIT", "CGABAR_WAIT"})) return {Role::kClusterBarrier, Operation::barrier()};
  if (parts.is({"UCGABAR_ARV", "CGABAR_ARV"})) return {};
  if (parts.is({"EXIT"})) return {Role::kExit};
  if (parts.stem().starts_with("REPLAY_")) return {Role::kMarker};
  const auto command = [](OpKind kind) { return Operation::plain(kind, kWordBytes); };
  if (parts.is({"UTMALDG"}) || text.starts_with("UBLKCP.S.G"))
    return {Role::kSkipped, command(OpKind::kBulkLoad), kBulkCopy};
  if (parts.is({"UTMASTG", "UTMAREDG"}) || text.starts_with("UBLKCP.G.S") || text.starts_with("UBLKRED.G.S"))
    return {Role::kSkipped, command(OpKind::kBulkStore), kBulkCopy};
  if (parts.is({"UBLKCP", "UBLKRED", "UMEMSETS"})) return {Role::kSkipped, Operation{}, kBulkCopy};
  if (parts.is({"WARPGROUP"}) && parts.has("DEPBAR"))
    return {Role::kAwaitProducts, command(OpKind::kWgmmaWait)};
  if (parts.stem().ends_with("GMMA")) return {Role::kSkipped, command(OpKind::kWgmma), kTensorOperand};
  if (parts.is({"SYNCS", "ARRIVES", "STAS", "REDAS"}))
    return {.role = Role::kSkipped, .skipped = kAsyncBarrier, .orders_warps = true};
  if (parts.stem().starts_with("UTC") && parts.stem().ends_with("MMA"))
    return {Role::kSkipped, Operation{}, kTensorOperand};
  if (is_harmless(parts.stem())) return {};
  return {Role::kUnknown, Operation{}, kUnknownOpcode};
}

}  // namespace smemsim::recorded
