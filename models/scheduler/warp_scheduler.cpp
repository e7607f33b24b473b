#include "models/scheduler/warp_scheduler.h"

#include "models/scheduler/gap_rounds.h"

namespace smemsim {

WarpScheduler::WarpScheduler(const sc_core::sc_module_name& name, const Parameters& parameters,
                             Timebase& timebase, ResultSink& sink, SchedulerMonitor* monitor)
    : MonitoredStage(name, timebase),
      parameters_(parameters),
      sink_(sink),
      schedulers_(parameters.warp_scheduler.count, Scheduler(parameters.warp_scheduler)),
      warps_(parameters, schedulers_, sink, monitor),
      arbiter_(schedulers_),
      copy_path_(parameters.copies) {
  for (unsigned slot = 0; slot < kMaxWarps; ++slot)
    schedulers_[slot % schedulers_.size()].members |= warp_bit(slot);
}

bool WarpScheduler::step(Cycle now) {
  while (verdicts.shows(now)) [[unlikely]] take_verdict(verdicts.take(now), now);
  const bool completes = results.shows(now);
  while (results.shows(now)) take_result(results.take(now), now);
  if (now >= warps_.first_wake()) [[unlikely]]
    wake(now);
  if (warps_.may_admit()) [[unlikely]]
    admit_blocks(now);

  warps_.end_rests(~shut_out_, now);
  WarpMask ready = warps_.want_to_issue() | (warps_.want_queue_entry() & ~shut_out_);
  if (warps_.units() != nullptr) [[unlikely]]
    ready &= ~warps_.units()->blocked(ready, now);
  const bool issues = ready != 0 && run_schedulers(ready, now);

  const bool sends = credits->has_entry(now) && now >= send_at_ && send_request(now);
  if (monitored()) report_cycle(now);
  return completes || issues || sends;
}

[[gnu::noinline]] Cycle WarpScheduler::next_timer(Cycle now) const {
  Cycle next = first_after(now, {results.shows_at(), warps_.next_timer(now), send_at_});
  for (const Scheduler& scheduler : schedulers_)
    next = first_after(now, {next, scheduler.free_at, scheduler.queue.head_ready()});
  return warps_.units() == nullptr ? next : std::min(next, warps_.units()->next_timer(now));
}

[[gnu::noinline]] void WarpScheduler::take_verdict(const Request& request, Cycle now) {
  Warp& warp = warps_[request.issuer.slot];
  if ((warp.scheduler->gap_rounds.warps & warp_bit(warp.id.slot)) != 0)
    end_gap_rounds(*warp.scheduler, warps_, monitor(), now);
  warp.hold = request.replay_cycle == kNever ? Hold::kNone : Hold::kMustReplay;
  if (warp.hold == Hold::kMustReplay) warp.release_cycle = request.replay_cycle;
  if (request.resume_cycle > warp.release_cycle) {
    warp.release_cycle = request.resume_cycle;
    warp.held_as = WarpState::kReplay;
  }
  warps_.review(warp, now);
}

void WarpScheduler::take_result(Request& request, Cycle now) {
  request.complete_cycle = now;
  sink_.on_complete(request);
  if (monitored()) monitor()->on_complete(request);
  Warp& warp = warps_[request.issuer.slot];
  warp.scoreboard.complete(request);
  const Cycle arrival = warp.progress == nullptr ? now : warps_.units()->completed(request, now);
  if (request.instruction.op.is_copy()) [[unlikely]]
    warp.copies.complete(std::max(arrival, copy_path_.arrival(request, now)));
  warps_.recycle(request);
  if (warp.state == WarpState::kDependency || warp.state == WarpState::kDraining) warps_.review(warp, now);
}

[[gnu::noinline]] void WarpScheduler::wake(Cycle now) {
  warps_.wake_sleepers(now);
  for (Scheduler& scheduler : schedulers_) {
    const GapRounds& rounds = scheduler.gap_rounds;
    if (rounds.warps == 0) continue;
    if (now < rounds.cycles.to && may_skip(rounds, now)) {
      warps_.wake_at(rounds.cycles.to);
    } else {
      end_gap_rounds(scheduler, warps_, monitor(), now);
    }
  }
}

[[gnu::noinline]] void WarpScheduler::admit_blocks(Cycle now) {
  while (const std::optional<Allocation> allocation = warps_.admit_block(now)) {
    banks->clear(allocation->first_row, allocation->rows);
  }
  if (idle()) timebase().end_at(now);
}

[[gnu::flatten]] bool WarpScheduler::run_schedulers(WarpMask ready, Cycle now) {
  if ((ready & in_gap_rounds_) != 0) [[unlikely]]
    ready = interrupt_gap_rounds(ready, now);
  bool issued = false;
  while (ready != 0) {
    Scheduler& scheduler = *warps_[*WarpSlots(ready)].scheduler;
    if (now >= scheduler.free_at) {
      issue(scheduler, ready & scheduler.members, now);
      issued = true;
    }
    ready &= ~scheduler.members;
  }
  return issued;
}

// Another warp has become ready. It joins the round robin, but cannot displace the warp of a greedy
// scheduler. This comes before any issue of the cycle, so that the schedulers go in the same order, and
// number their accesses alike, as without the shortcut.
[[gnu::noinline]] WarpMask WarpScheduler::interrupt_gap_rounds(WarpMask ready, Cycle now) {
  for (Scheduler& scheduler : schedulers_) {
    if (scheduler.gap_rounds.warps != 0 && (ready & scheduler.members) != 0 &&
        scheduler.picker.takes_turns()) {
      end_gap_rounds(scheduler, warps_, monitor(), now);
      ready |= warps_.want_to_issue() & scheduler.members;
    }
    if (scheduler.gap_rounds.warps == 0) in_gap_rounds_ &= ~scheduler.members;
  }
  return ready;
}

// A monitor in lock step must see each change of a warp's state when it happens.
bool WarpScheduler::may_skip(const GapRounds& rounds, Cycle now) const {
  return !rounds.alternates() || !monitored() || !timebase().in_lock_step(now);
}

[[gnu::noinline]] bool WarpScheduler::skip_gap_rounds(Scheduler& scheduler, WarpMask ready,
                                                      const Warp& picked, Cycle now) {
  const GapRounds rounds =
      foresee_gap_rounds(scheduler, warps_, ready, picked, parameters_.warp_scheduler.issue_cycles, now);
  if (rounds.warps == 0 || !may_skip(rounds, now)) return false;
  begin_gap_rounds(rounds, scheduler, warps_);
  in_gap_rounds_ |= scheduler.members;
  return true;
}

void WarpScheduler::issue(Scheduler& scheduler, WarpMask ready, Cycle now) {
  Warp& warp = warps_[scheduler.picker.pick(ready, warps_.ages())];
  const bool replays = warp.hold == Hold::kMustReplay;
  const bool in_gap = !replays && warp.gap_left != 0;
  std::uint32_t instructions = 1;
  if (in_gap) [[unlikely]] {
    if (warp.progress != nullptr) return issue_step(warp, now);
    if (issues_whole_gap(scheduler, warp)) {
      instructions = warp.gap_left;
    } else if (warp.gap_left >= kLeastSkippedGap && skip_gap_rounds(scheduler, ready, warp, now)) {
      return;
    }
  }
  scheduler.free_at = warp.issue_end = now + Cycle{instructions} * parameters_.warp_scheduler.issue_cycles;
  if (replays) [[unlikely]] {
    warp.hold = Hold::kReplayed;
    ++warp.held->replays;
    warp.held->data_words = 0;
    enqueue(warp, *warp.held, now);
  } else if (in_gap) [[unlikely]] {
    warp.gap_left -= instructions;
  } else {
    issue_next(warp, now);
  }
  warps_.review_issuer(warp, now);
}

[[gnu::noinline]] void WarpScheduler::issue_step(Warp& warp, Cycle now) {
  warp.scheduler->free_at = warp.issue_end = now + parameters_.warp_scheduler.issue_cycles;
  warps_.units()->issue(warp.id.slot, now);
  warp.follow_steps();
  // A warp that can go on as soon as its scheduler does keeps its wish, and needs no review.
  if (warp.gap_left == 0 || warp.progress->ready_at > warp.issue_end) warps_.review_issuer(warp, now);
}

void WarpScheduler::issue_next(Warp& warp, Cycle now) {
  Request& request = *warp.next;
  const Instruction& instruction = request.instruction;
  request.issuer = warp.id;
  request.first_row = warp.first_row;
  request.sequence = warp.scoreboard.issued();
  request.issue_cycle = now;
  request.replays = 0;
  warps_.fetch(warp);
  if (warp.progress != nullptr) [[unlikely]] {
    warps_.units()->issue(request, now);
    warp.follow_steps();
  }

  if (instruction.active == 0) [[unlikely]] {
    request.id = kNoAccess;
    warp.scoreboard.issue_without_result();
    if (monitored()) report_issue(warp, request, now);
    if (instruction.op.is_barrier()) warps_.arrive_at_barrier(warp, instruction, now);
    if (instruction.op.kind == OpKind::kCopyCommit) warp.copies.commit(now);
    if (instruction.op.is_command()) warps_.give_command(warp, request, now);
    return warps_.recycle(request);
  }
  warp.rebook(WarpState::kQueueFull, warp.scheduler->queue.full_cycles(now) - warp.queue_full_mark);
  warp.scoreboard.issue(request);
  if (instruction.op.kind < OpKind::kAsyncCopy) [[likely]] {
    request.id = ++latest_id_;
  } else if (instruction.op.is_copy()) {
    request.id = ++latest_id_;
    warp.copies.issue();
  } else {
    request.id = kNoAccess;
  }
  request.data_words = data_words(instruction.op);
  request.replayable = is_replayable(parameters_, instruction.op);
  if (request.replayable) {
    warp.hold = Hold::kAwaitingVerdict;
    warp.held = &request;
  }
  if (warp.next != nullptr) {
    const SchedulerParameters& spacing = parameters_.warp_scheduler;
    warp.spacing_end =
        now + (warp.next->instruction.op.is_barrier() ? spacing.barrier_delay : spacing.access_interval);
  }
  enqueue(warp, request, now);
}

void WarpScheduler::enqueue(Warp& warp, Request& request, Cycle now) {
  request.epoch = warps_.epoch();
  Scheduler& scheduler = *warp.scheduler;
  scheduler.queue.push(request, now);
  const bool full = scheduler.queue.full();
  shut_out_ |= full ? scheduler.members : 0;
  scheduler.picker.set_rotating(full && parameters_.warp_scheduler.rotate_when_full);
  if (monitored()) report_issue(warp, request, now);
}

bool WarpScheduler::send_request(Cycle now) {
  Scheduler* const scheduler = arbiter_.choose(now);
  if (scheduler == nullptr) return false;
  Request& request = scheduler->queue.head();
  if (!credits->has_words(request.data_words, now)) return false;

  credits->take_entry(request.data_words);
  requests.send(request, now + 1);
  scheduler->queue.pop(now);
  shut_out_ &= ~scheduler->members;
  arbiter_.served(*scheduler);
  send_at_ = now + parameters_.crossbar.request_interval;
  if (warps_.units() != nullptr) [[unlikely]] {
    send_at_ = std::max(send_at_, warps_.units()->sent(request, now));
    if (Warp& warp = warps_[request.issuer.slot]; warp.state == WarpState::kDependency)
      warps_.review(warp, now);
  }
  return true;
}

[[gnu::noinline]] void WarpScheduler::report_issue(const Warp& warp, const Request& request, Cycle now) {
  monitor()->on_issue(now, warp.scheduler - schedulers_.data(), request);
}

[[gnu::noinline]] void WarpScheduler::report_cycle(Cycle now) {
  warps_.report_states(now);
  std::array<unsigned, kMaxSchedulers> depths{};
  for (std::size_t index = 0; index < schedulers_.size(); ++index)
    depths[index] = schedulers_[index].queue.size();
  monitor()->on_scheduler_queues(now, {depths.data(), schedulers_.size()});
}

}  // namespace smemsim
