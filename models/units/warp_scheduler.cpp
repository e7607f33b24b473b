#include "models/units/warp_scheduler.h"

#include "models/logic/legality.h"

namespace smemsim {

WarpScheduler::WarpScheduler(const sc_core::sc_module_name& name, const Parameters& parameters,
                             Timebase& timebase, ResultSink& sink, Probe* probe)
    : Stage(name, timebase, probe),
      parameters_(parameters),
      sink_(sink),
      residency_(parameters.sm, parameters.banks),
      blocks_(parameters.sm.max_blocks),
      warps_(parameters.sm.max_warps),
      reported_(parameters.sm.max_warps, WarpState::kIdle),
      schedulers_(parameters.warp_scheduler.count,
                  {WarpPicker(parameters.warp_scheduler.policy), IssueQueue(parameters.warp_scheduler)}) {}

void WarpScheduler::launch(BlockSource& source, Cycle now) {
  source_ = &source;
  may_admit_ = true;
  wake_at(now);
}

void WarpScheduler::step(Cycle now) {
  take_verdicts(now);
  take_results(now);
  drain_queues(now);
  if (now >= first_wake_) wake_sleepers(now);
  for (Scheduler& scheduler : schedulers_) {
    if (scheduler.issuing != nullptr && now >= scheduler.free_at)
      review(*std::exchange(scheduler.issuing, nullptr), now);
  }
  if (may_admit_) admit_blocks(now);
  for (Scheduler& scheduler : schedulers_) run(scheduler, now);
  wake_at(first_wake_);
  if (probe() != nullptr) report(now);
  if (live_ != 0 && live_ == parked_) {
    throw ProgramFault("deadlock: every warp waits at a barrier that can never fill",
                       warps_[std::countr_zero(parked_)].last_barrier);
  }
}

void WarpScheduler::take_verdicts(Cycle now) {
  while (Request* const request = verdicts->peek(now)) {
    verdicts->pop(now);
    Warp& warp = warps_[request->issuer.slot];
    warp.hold = request->replay_cycle == kNever ? Hold::kNone : Hold::kMustReplay;
    if (warp.hold == Hold::kMustReplay) warp.wake_cycle = request->replay_cycle;
    review(warp, now);
  }
}

void WarpScheduler::take_results(Cycle now) {
  while (Request* const request = results->peek(now)) {
    results->pop(now);
    Warp& warp = warps_[request->issuer.slot];
    request->complete_cycle = now;
    sink_.on_complete(*request);
    if (probe() != nullptr) probe()->on_complete(*request);
    warp.scoreboard.complete_oldest();
    pool_.give_back(request);
    if (warp.state == WarpState::kDependency || warp.state == WarpState::kDraining) review(warp, now);
  }
}

void WarpScheduler::wake_sleepers(Cycle now) {
  first_wake_ = kNever;
  for (WarpMask rest = std::exchange(sleepers_, 0); rest != 0; rest &= rest - 1)
    review(warps_[std::countr_zero(rest)], now);
}

void WarpScheduler::drain_queues(Cycle now) {
  bool sent = false;
  for (std::size_t tried = 0, index = drain_turn_; tried < schedulers_.size(); ++tried) {
    IssueQueue& queue = schedulers_[index].queue;
    index = index + 1 == schedulers_.size() ? 0 : index + 1;
    if (queue.head_ready() > now) continue;
    Request& request = queue.head();
    if (request.instruction.op.is_barrier()) {
      queue.pop(now);
      arrive(request, now);
    } else if (!sent && requests->has_room(now)) {
      queue.pop(now);
      request.epoch = blocks_[request.block_slot].barriers.epoch();
      requests->send(&request, now + 1);
      drain_turn_ = index;
      sent = true;
    }
  }
}

void WarpScheduler::admit_blocks(Cycle now) {
  while (source_ != nullptr) {
    if (!waiting_block_) {
      waiting_block_ = source_->next_block();
      if (!waiting_block_) {
        source_ = nullptr;
        break;
      }
      check_block(parameters_, *waiting_block_);
    }
    const BlockInfo info = waiting_block_->info();
    if (info.warps == 0) {
      waiting_block_.reset();
      continue;
    }
    const std::optional<Allocation> allocation = residency_.admit(info);
    if (!allocation) break;
    banks->clear(allocation->first_row, allocation->rows);
    blocks_[allocation->block_slot] = {std::move(waiting_block_), info, *allocation,
                                       BarrierTable(info.warps)};
    live_ |= allocation->warp_slots;
    unsigned index = 0;
    for (WarpMask rest = allocation->warp_slots; rest != 0; rest &= rest - 1) {
      const unsigned slot = std::countr_zero(rest);
      Warp& warp = warps_[slot] = {.id = {slot, index++, info.index},
                                   .block_slot = allocation->block_slot,
                                   .scheduler = slot % parameters_.warp_scheduler.count,
                                   .state = WarpState::kDraining,
                                   .state_since = now,
                                   .time = {.start = now}};
      launched_[slot] = launches_++;
      fetch(warp);
      review(warp, now);
    }
  }
  may_admit_ = false;
  if (idle()) timebase().end_at(now);
}

void WarpScheduler::fetch(Warp& warp) {
  ResidentBlock& block = blocks_[warp.block_slot];
  warp.next = pool_.take();
  Instruction& instruction = warp.next->instruction;
  if (!block.program->next(warp.id.warp, instruction))
    return pool_.give_back(std::exchange(warp.next, nullptr));
  check_instruction(parameters_, block.info, warp.id.warp, instruction);
  instruction.active &= instruction.op.address_lanes();
  warp.gap_left = instruction.gap;
}

void WarpScheduler::review(Warp& warp, Cycle now) {
  Scheduler& scheduler = schedulers_[warp.scheduler];
  if (scheduler.issuing == &warp) return;
  const WarpMask bit = warp_bit(warp.id.slot);
  const Warp::Need need = warp.need(now);
  warp.enter(need.state, now);
  scheduler.want_other &= ~bit;
  switch (need.wish) {
    case Wish::kNothing: break;
    case Wish::kOtherInstruction: scheduler.want_other |= bit; break;
    case Wish::kQueueEntry:
      scheduler.want_queue |= bit;
      warp.queue_full_mark = scheduler.queue.full_cycles(now);
      break;
    case Wish::kSleep:
      sleepers_ |= bit;
      first_wake_ = std::min(first_wake_, warp.wake_cycle);
      break;
    case Wish::kExit: finish(warp, now); break;
  }
}

void WarpScheduler::run(Scheduler& scheduler, Cycle now) {
  const WarpMask ready = scheduler.want_other | (scheduler.queue.full() ? 0 : scheduler.want_queue);
  if (scheduler.issuing == nullptr && ready != 0) {
    Warp& warp = warps_[scheduler.picker.pick(ready, launched_)];
    const WarpMask bit = warp_bit(warp.id.slot);
    Cycle instructions = 1;
    if ((scheduler.want_other & bit) != 0) {
      // A greedy scheduler would pick this warp for the whole gap.
      if (scheduler.picker.greedy() && warp.hold == Hold::kNone) instructions = warp.gap_left;
      warp.gap_left -= instructions;
      warp.enter(WarpState::kIssuing, now);
    } else {
      issue(scheduler, warp, now);
    }
    scheduler.want_other &= ~bit;
    scheduler.want_queue &= ~bit;
    scheduler.issuing = &warp;
    scheduler.free_at = now + instructions * parameters_.warp_scheduler.issue_cycles;
  }
  if (scheduler.issuing != nullptr) wake_at(scheduler.free_at);
  wake_at(std::max(now + 1, scheduler.queue.head_ready()));
}

void WarpScheduler::issue(Scheduler& scheduler, Warp& warp, Cycle now) {
  if (warp.hold == Hold::kMustReplay) {
    warp.hold = Hold::kReplayed;
    ++warp.held->replays;
    if (probe() != nullptr) probe()->on_issue(now, warp.scheduler, *warp.held);
    return scheduler.queue.push(*warp.held, now);
  }
  const Cycle queue_full = scheduler.queue.full_cycles(now) - warp.queue_full_mark;
  warp.time.cycles[WarpState::kQueueFull] += queue_full;
  warp.state_since += queue_full;
  warp.enter(WarpState::kIssuing, now);

  Request& request = *warp.next;
  const Operation& op = request.instruction.op;
  request.issuer = warp.id;
  request.sequence = warp.scoreboard.issued();
  request.block_slot = warp.block_slot;
  request.first_row = blocks_[warp.block_slot].allocation.first_row;
  request.issue_cycle = now;
  request.replays = 0;
  request.racing = 0;
  request.replayable =
      parameters_.replay.enabled || (op.is_atomic() && !parameters_.atomics.native.covers(op));
  if (probe() != nullptr) probe()->on_issue(now, warp.scheduler, request);
  if (op.is_barrier()) {
    warp.scoreboard.issue_without_result();
    warp.at_barrier = op.kind == OpKind::kBarrier;
    warp.last_barrier = request.instruction.header();
    ++warp.queued_barriers;
    scheduler.queue.push(request, now);
  } else if (request.instruction.active == 0) {
    warp.scoreboard.issue_without_result();
    pool_.give_back(&request);
  } else {
    warp.scoreboard.issue(request);
    if (request.replayable) warp.hold = Hold::kAwaitingVerdict;
    warp.held = &request;
    scheduler.queue.push(request, now);
  }
  fetch(warp);
}

void WarpScheduler::arrive(Request& request, Cycle now) {
  Warp& warp = warps_[request.issuer.slot];
  --warp.queued_barriers;
  if (request.instruction.op.kind == OpKind::kBarrier) parked_ |= warp_bit(warp.id.slot);
  release(blocks_[warp.block_slot].barriers.arrive(request.instruction, warp.id.slot), now);
  pool_.give_back(&request);
  if (warp.state == WarpState::kDraining) review(warp, now);
}

void WarpScheduler::release(WarpMask warps, Cycle now) {
  parked_ &= ~warps;
  const Cycle at =
      now + parameters_.barrier.latency + parameters_.barrier.release_interval * std::popcount(warps);
  for (; warps != 0; warps &= warps - 1) {
    Warp& warp = warps_[std::countr_zero(warps)];
    warp.at_barrier = false;
    warp.wake_cycle = at;
    review(warp, now);
  }
}

void WarpScheduler::finish(Warp& warp, Cycle now) {
  warp.state = WarpState::kIdle;
  warp.time.end = now;
  live_ &= ~warp_bit(warp.id.slot);
  sink_.on_warp_end(warp.id, warp.time);
  if (probe() != nullptr) {
    if (std::exchange(reported_[warp.id.slot], WarpState::kIdle) != WarpState::kIdle) {
      probe()->on_warp_state(now, warp.id, WarpState::kIdle);
    }
    probe()->on_warp_end(warp.id, warp.time);
  }
  ResidentBlock& block = blocks_[warp.block_slot];
  release(block.barriers.finish_warp(), now);
  if (block.barriers.live_warps() != 0) return;
  residency_.release(block.allocation);
  block.program.reset();
  may_admit_ = true;
}

void WarpScheduler::report(Cycle now) {
  for (WarpMask rest = live_; rest != 0; rest &= rest - 1) {
    const Warp& warp = warps_[std::countr_zero(rest)];
    const Scheduler& scheduler = schedulers_[warp.scheduler];
    const bool shut_out = warp.state == WarpState::kLostArbitration && scheduler.queue.full() &&
                          (scheduler.want_queue & warp_bit(warp.id.slot)) != 0;
    const WarpState state = shut_out ? WarpState::kQueueFull : warp.state;
    if (std::exchange(reported_[warp.id.slot], state) != state) probe()->on_warp_state(now, warp.id, state);
  }
  std::array<unsigned, kMaxSchedulers> depths{};
  for (std::size_t index = 0; index < schedulers_.size(); ++index)
    depths[index] = schedulers_[index].queue.size();
  probe()->on_scheduler_queues(now, {depths.data(), schedulers_.size()});
}

}  // namespace smemsim
