#include "models/logic/pass_sequencer.h"

#include <algorithm>

#include "models/logic/address_match.h"

namespace smemsim {
namespace {

Sharing sharing_for(Broadcast broadcast) {
  if (broadcast == Broadcast::kMulticast) return Sharing::kSameRow;
  return broadcast == Broadcast::kOneWord ? Sharing::kOneWord : Sharing::kOneLane;
}

/// Moves to the first phase from `index` on that has a lane of the sweep; an empty phase takes no pass.
bool open_phase(Progress& progress, unsigned index) {
  for (; index < progress.plan.phases(); ++index) {
    const Phase phase = progress.plan.phase(index);
    const LaneMask lanes = phase.lanes & progress.sweep_lanes;
    if (lanes == 0) continue;
    for (unsigned word = 0; word < kMaxLaneWords; ++word) {
      progress.pending[word] =
          word >= phase.first_word && word < phase.end_word ? lanes & ~progress.failing_lanes : 0;
    }
    progress.phase = index;
    progress.phase_begun = false;
    return true;
  }
  return false;
}

/// Where all banks open the same row, a lane that goes whole but lies across two rows needs a pass for each.
[[gnu::noinline]] bool needs_two_rows(const ConflictResolver& resolver, const Instruction& instruction,
                                      const Progress& progress, const Pass& pass) {
  RowSelect select;
  return resolver.grant(instruction.address, progress.placements, pass.granted, Sharing::kSameRow, select) !=
         pass.granted;
}

LaneMask first_at_each_word(const PerLane<Address>& address, LaneMask lanes) {
  LaneMask winners = 0;
  while (lanes != 0) {
    const unsigned lane = lowest_lane(lanes);
    winners |= lane_bit(lane);
    lanes &= ~lanes_at_word(address, lanes, address[lane]);
  }
  return winners;
}

}  // namespace

PassSequencer::PassSequencer(const Parameters& parameters)
    : map_(parameters.banks),
      planner_(parameters),
      resolver_(parameters.banks),
      atomics_(parameters.atomics),
      load_sharing_(sharing_for(parameters.crossbar.broadcast)),
      store_sharing_(parameters.write_arbiter.policy == WritePolicy::kSerialize ? Sharing::kDistinctBytes
                                                                                : Sharing::kSameRow),
      ignore_conflicts_(parameters.crossbar.ignore_conflicts) {}

[[gnu::flatten]] void PassSequencer::begin(const Instruction& instruction, Row first_row,
                                           Progress& progress) const {
  const Operation& op = instruction.op;
  progress.plan = planner_.plan(instruction);
  for (unsigned word = 0; word < op.words(); ++word) {
    map_.place(instruction.address, word, first_row, progress.placements[word]);
  }
  progress.cost = {};
  progress.looping_lanes = 0;
  progress.failing_lanes = 0;
  progress.passes_per_grant = 1;

  const LaneMask lanes = instruction.active & op.address_lanes();
  if (op.is_load()) return begin_sweep(progress, lanes, BankAction::kRead, load_sharing_);
  // Unlike a store, a copy does not merge lanes that share an address.
  if (op.kind == OpKind::kAsyncCopy)
    return begin_sweep(progress, lanes, BankAction::kWrite, Sharing::kOneLane);
  if (op.is_store()) return begin_sweep(progress, lanes, BankAction::kWrite, store_sharing_);
  if (runs_as_loop(atomics_, op)) return begin_loop_turn(instruction, lanes, progress);
  if (op.is_cas()) progress.passes_per_grant = atomics_.cas_passes;
  const bool merges = op.atomic == AtomicOp::kAddOne && atomics_.merge_increments;
  begin_sweep(progress, lanes, BankAction::kUpdate, merges ? Sharing::kSameRow : Sharing::kOneLane);
}

void PassSequencer::begin_sweep(Progress& progress, LaneMask lanes, BankAction action,
                                Sharing sharing) const {
  progress.sweep_lanes = lanes;
  progress.action = action;
  progress.sharing = ignore_conflicts_ ? Sharing::kEveryLane : sharing;
  progress.passes_of_grant = 0;
  open_phase(progress, 0);
}

[[gnu::flatten]] void PassSequencer::next_pass(const Instruction& instruction, Progress& progress,
                                               Pass& pass) const {
  pass.number = progress.cost.wavefronts++;
  pass.phase = progress.phase;
  pass.sharing = progress.sharing;
  pass.pending = progress.pending;
  pass.granted =
      resolver_.grant(instruction.address, progress.placements, pass.pending, pass.sharing, pass.select);
  pass.conflict = progress.phase_begun &&
                  (progress.passes_of_grant == 0 || progress.passes_of_grant == progress.passes_per_grant);
  progress.cost.bank_conflicts += pass.conflict ? 1 : 0;
  progress.phase_begun = true;
  pass.sequel = Sequel::kSamePhase;

  const bool goes_whole = pass.sharing != Sharing::kSameRow && pass.sharing != Sharing::kEveryLane;
  const bool straddles =
      goes_whole && word_count(pass.granted) > 1 && needs_two_rows(resolver_, instruction, progress, pass);
  if (++progress.passes_of_grant < progress.passes_per_grant * (straddles ? 2 : 1)) {
    pass.action = BankAction::kProbe;
    return;
  }
  progress.passes_of_grant = 0;
  pass.action = progress.action;
  for (unsigned word = 0; word < kMaxLaneWords; ++word) progress.pending[word] &= ~pass.granted[word];
  if (any_word(progress.pending) != 0) return;
  pass.sequel =
      open_phase(progress, progress.phase + 1) ? Sequel::kNextPhase : end_sweep(instruction, progress);
}

// Each turn starts with an ordinary load by the lanes that are left.
void PassSequencer::begin_loop_turn(const Instruction& instruction, LaneMask lanes,
                                    Progress& progress) const {
  progress.plan =
      planner_.plan(Operation::plain(OpKind::kLoad, instruction.op.bytes), instruction.address, lanes);
  progress.looping_lanes = lanes;
  progress.failing_lanes = 0;
  progress.passes_per_grant = 1;
  begin_sweep(progress, lanes, BankAction::kProbe, load_sharing_);
}

// A lock goes to one lane of each word. A compare-and-store lets one lane of each bank try in each phase, and
// it fails all the same if an earlier phase has changed its word.
[[gnu::noinline]] LaneMask PassSequencer::loop_winners(const Instruction& instruction,
                                                       const Progress& progress) const {
  if (ignore_conflicts_) return progress.looping_lanes;
  if (atomics_.retry_loop == RetryLoop::kLock)
    return first_at_each_word(instruction.address, progress.looping_lanes);
  LaneMask trying = 0;
  RowSelect select;
  for (unsigned index = 0; index < progress.plan.phases(); ++index) {
    WordMasks pending{};
    std::fill_n(pending.begin(), instruction.op.words(),
                progress.plan.phase(index).lanes & progress.looping_lanes);
    if (pending[0] == 0) continue;
    trying |=
        resolver_.grant(instruction.address, progress.placements, pending, Sharing::kOneLane, select)[0];
  }
  return first_at_each_word(instruction.address, trying);
}

Sequel PassSequencer::end_sweep(const Instruction& instruction, Progress& progress) const {
  const LaneMask looping = progress.looping_lanes;
  if (looping == 0) return Sequel::kDone;
  if (progress.action == BankAction::kUpdate) {
    begin_loop_turn(instruction, looping, progress);
    return Sequel::kRetry;
  }
  progress.plan = planner_.plan(instruction);
  const bool locks = atomics_.retry_loop == RetryLoop::kLock;
  const LaneMask winners = loop_winners(instruction, progress);
  progress.looping_lanes = progress.failing_lanes = looping & ~winners;
  progress.passes_per_grant = locks ? 1 : atomics_.cas_passes;
  begin_sweep(progress, locks ? winners : looping, BankAction::kUpdate, Sharing::kOneLane);
  return Sequel::kWriteBack;
}

AccessCost AccessCounter::cost(const Instruction& instruction) {
  if (instruction.op.is_barrier() || (instruction.active & instruction.op.address_lanes()) == 0) return {};
  sequencer_.begin(instruction, 0, progress_);
  do {
    sequencer_.next_pass(instruction, progress_, pass_);
  } while (pass_.sequel != Sequel::kDone);
  return progress_.cost;
}

}  // namespace smemsim
