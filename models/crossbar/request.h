#pragma once

#include <cstdint>

#include "models/chip/cycle.h"
#include "models/crossbar/script_memo.h"

namespace smemsim {

struct Step;
struct LineUse;

/// Identifies a resident warp.
struct WarpId {
  unsigned slot = 0;
  unsigned warp = 0;  ///< within its block
  std::uint64_t block = 0;
};

/// Accesses are numbered from 1 in the order of their issue. A barrier, a command, a pass and an engine's
/// read are no accesses, and have kNoAccess.
using AccessId = std::uint64_t;
inline constexpr AccessId kNoAccess = 0;

/// An access in flight, with the state that its requester and the crossbar keep for it. The write arbiter and
/// the banks never see it: they get bank commands.
struct alignas(64) Request {
  // Filled in by the requester.
  WarpId issuer{};
  std::uint64_t sequence = 0;  ///< how many instructions the requester issued before this one
  std::uint64_t epoch = 0;     ///< how many barriers had opened in the SM when this was issued
  Request* younger = nullptr;  ///< the next access in flight of the same warp
  Request* behind = nullptr;   ///< the next request in its queue, or in the pool's free list
  Row first_row = 0;           ///< the row at which its block's memory starts
  std::uint32_t replays = 0;   ///< times that the requester issued it again
  unsigned data_words = 0;     ///< registers of data that travel with it
  bool replayable = false;     ///< it may need replays, so the crossbar must send the requester a verdict
  Cycle issue_cycle = 0;
  const Step* step = nullptr;  ///< in an estimate, with the `lines` that it touches
  const LineUse* lines = nullptr;
  AccessId id = kNoAccess;

  // The crossbar's progress through the access's script. Valid from the grant of the first wavefront until
  // the last one has come back from the banks.
  PlacedScript placed{};  ///< its script is null at any other time
  const Wavefront* next_wavefront = nullptr;
  BankPorts::Cursor next_ports{};
  Cycle replay_cycle = 0;  ///< the verdict: the earliest cycle for a replay, or kNever for none
  Cycle resume_cycle = 0;  ///< without a replay: when its warp may go on; 0 for at once
  alignas(64) LaneWires wires{};

  // The result.
  LaneValues result{};  ///< what each lane receives
  PhasePlan plan{};
  AccessCost cost{};
  BankWork work{};
  Cycle complete_cycle = 0;
  LaneMask racing = 0;  ///< lanes of a store that share their address with a lane of another value

  /// Before the first write, `prepare_operands` turns `data` into the bytes that go to each lane's address.
  alignas(32) Instruction instruction{};
};

/// The registers that an access sends besides its address. Those of cp.async hold its global address.
constexpr unsigned data_words(const Operation& op) {
  if (op.kind >= OpKind::kAtomic) [[unlikely]] {
    if (op.is_copy()) return 2;
    return op.atomic == AtomicOp::kAddOne
               ? 0
               : op.words() * (op.is_cas() || op.atomic == AtomicOp::kCasLoop ? 2 : 1);
  }
  return op.value_words() * unsigned{op.is_any({OpKind::kStore, OpKind::kStoreMatrix})};
}

/// Whether a warp's access may have to be issued again before it is done.
constexpr bool is_replayable(const Parameters& parameters, const Operation& op) {
  return parameters.replay.enabled || runs_as_loop(parameters.atomics, op);
}

/// Whether it is a warp's retry loop. An engine's loop is never replayed, so nothing comes between its
/// rounds.
constexpr bool is_contended_loop(const Parameters& parameters, const Request& request) {
  return request.replayable && runs_as_loop(parameters.atomics, request.instruction.op);
}

}  // namespace smemsim
