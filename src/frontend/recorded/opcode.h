#pragma once

#include <array>
#include <string>
#include <string_view>

#include "models/isa/operation.h"

namespace smemsim::recorded {

enum class Role : std::uint8_t {
  kOther,          ///< neither touches shared memory nor orders warps
  kShared,         ///< always accesses shared memory
  kGeneric,        ///< accesses it in the lanes that point into the shared window
  kAsyncCopy,      ///< LDGSTS, recorded once for its shared and once for its global operand
  kCommitCopies,   ///< closes a group of such copies
  kAwaitCopies,    ///< waits until few enough groups are pending
  kAwaitProducts,  ///< likewise for groups of wgmma
  kShuffle,
  kBarrier,
  kClusterBarrier,  ///< waits for all warps of the blocks of a cluster
  kExit,
  kMarker,  ///< the tracer's own; no instruction

  // These are not simulated, unless their operation is a command and the line has its operands.
  kSkipped,         ///< always touches shared memory
  kSkippedGeneric,  ///< touches it in the lanes that point into the shared window
  kFailedAtomic,    ///< is generic, fails in that window, and is followed by a loop that does its work
  kUnknown,         ///< may touch it or order warps, unless its operands show otherwise
};

/// What a SASS opcode means for shared memory.
struct Opcode {
  Role role = Role::kOther;
  Operation op{};              ///< of an access, a pass, a barrier or a command
  std::string_view skipped{};  ///< the note for an instruction that is not simulated
  bool orders_warps = false;   ///< such an instruction is a wait, or ends one

  bool is_generic() const {
    return role == Role::kGeneric || role == Role::kSkippedGeneric || role == Role::kFailedAtomic;
  }
  bool may_access() const {
    return role == Role::kShared || role == Role::kGeneric || role == Role::kAsyncCopy;
  }
};

/// Reads an opcode with its suffixes, such as `LDS.U.128`. The width comes from these, because the
/// recorded one is wrong for signed and matrix loads.
Opcode decode_opcode(std::string_view text);

/// The bytes that each lane of an access with this opcode moves, in any memory.
unsigned lane_bytes_of(std::string_view text);

/// Remembers decoded opcodes, of which a kernel repeats a few dozen millions of times.
class OpcodeCache {
 public:
  /// The result is valid until the next call.
  const Opcode& decode(std::string_view text) {
    std::size_t hash = 0;
    for (const char letter : text) hash = hash * 33 + letter;
    Entry& entry = entries_[hash % entries_.size()];
    if (entry.text != text) entry = {std::string(text), decode_opcode(text)};
    return entry.opcode;
  }

 private:
  struct Entry {
    std::string text;
    Opcode opcode;
  };
  std::array<Entry, 1024> entries_;
};

}  // namespace smemsim::recorded
