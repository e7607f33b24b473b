#include "models/units/warp_scheduler.h"

namespace smemsim {

WarpScheduler::WarpScheduler(const sc_core::sc_module_name& name, const Parameters& parameters,
                             Timebase& timebase, ResultSink& sink, Probe* probe)
    : Stage(name, timebase, probe),
      parameters_(parameters),
      sink_(sink),
      schedulers_(parameters.warp_scheduler.count, {WarpPicker(parameters.warp_scheduler.policy)}),
      queues_(schedulers_.size(), IssueQueue(parameters.warp_scheduler)),
      warps_(parameters, queues_, sink, probe) {
  for (unsigned slot = 0; slot < kMaxWarps; ++slot)
    schedulers_[slot % schedulers_.size()].members |= warp_bit(slot);
}

void WarpScheduler::launch(BlockSource& source, Cycle now) {
  warps_.launch(source);
  wake_at(now);
}

void WarpScheduler::step(Cycle now) {
  take_verdicts(now);
  take_results(now);
  if (now >= warps_.first_wake()) warps_.wake_sleepers(now);
  if (warps_.may_admit()) admit_blocks(now);

  for (std::size_t index = 0; index < schedulers_.size(); ++index) {
    const WarpMask ready = ready_warps(index);
    if (ready == 0) continue;
    Scheduler& scheduler = schedulers_[index];
    if (now >= scheduler.free_at) issue(scheduler, warps_[scheduler.picker.pick(ready, warps_.ages())], now);
    wake_at(scheduler.free_at);
  }
  wake_at(warps_.first_wake());

  if (probe() != nullptr) warps_.report_states(now);
  send_request(now);
  if (probe() != nullptr) report_queues(now);
}

void WarpScheduler::take_verdicts(Cycle now) {
  while (const Request* const request = verdicts->peek(now)) {
    verdicts->pop(now);
    Warp& warp = warps_[request->issuer.slot];
    warp.hold = request->replay_cycle == kNever ? Hold::kNone : Hold::kMustReplay;
    if (warp.hold == Hold::kMustReplay) warp.release_cycle = request->replay_cycle;
    warps_.review(warp, now);
  }
}

void WarpScheduler::take_results(Cycle now) {
  while (Request* const request = results->peek(now)) {
    results->pop(now);
    request->complete_cycle = now;
    sink_.on_complete(*request);
    if (probe() != nullptr) probe()->on_complete(*request);
    Warp& warp = warps_[request->issuer.slot];
    warp.scoreboard.complete_oldest();
    warps_.recycle(*request);
    if (warp.state == WarpState::kDependency || warp.state == WarpState::kDraining) warps_.review(warp, now);
  }
}

void WarpScheduler::admit_blocks(Cycle now) {
  while (const std::optional<Allocation> allocation = warps_.admit_block(now)) {
    banks->clear(allocation->first_row, allocation->rows);
  }
  if (idle()) timebase().end_at(now);
}

WarpMask WarpScheduler::ready_warps(std::size_t scheduler) const {
  return schedulers_[scheduler].members &
         (warps_.want_issue_slot() | (queues_[scheduler].full() ? 0 : warps_.want_queue_entry()));
}

void WarpScheduler::issue(Scheduler& scheduler, Warp& warp, Cycle now) {
  const bool replays = warp.hold == Hold::kMustReplay;
  const bool in_gap = !replays && warp.gap_left != 0;
  // A greedy scheduler would pick this warp for its whole gap, unless a replay could come between.
  const std::uint32_t slots =
      in_gap && scheduler.picker.greedy() && warp.hold == Hold::kNone ? warp.gap_left : 1;
  scheduler.free_at = warp.issue_end = now + Cycle{slots} * parameters_.warp_scheduler.issue_cycles;
  if (replays) {
    warp.hold = Hold::kReplayed;
    ++warp.held->replays;
    enqueue(warp, *warp.held, now);
  } else if (in_gap) {
    warp.gap_left -= slots;
  } else {
    issue_next(warp, now);
  }
  warps_.review(warp, now);
}

void WarpScheduler::issue_next(Warp& warp, Cycle now) {
  Request& request = *warp.next;
  const Instruction& instruction = request.instruction;
  request.issuer = warp.id;
  request.first_row = warp.first_row;
  request.sequence = warp.scoreboard.issued();
  request.issue_cycle = now;
  request.replays = 0;
  request.racing = 0;
  request.progress.cost = {};
  warps_.fetch(warp);

  if (instruction.active == 0) {
    warp.scoreboard.issue_without_result();
    if (probe() != nullptr) probe()->on_issue(now, warp.scheduler, request);
    if (instruction.op.is_barrier()) warps_.arrive_at_barrier(warp, instruction, now);
    return warps_.recycle(request);
  }
  warp.blame_queue(queues_[warp.scheduler].full_cycles(now) - warp.queue_full_mark);
  warp.scoreboard.issue(request);
  request.replayable = parameters_.replay.enabled || runs_as_loop(parameters_.atomics, instruction.op);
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
  queues_[warp.scheduler].push(request, now);
  if (probe() != nullptr) probe()->on_issue(now, warp.scheduler, request);
}

void WarpScheduler::send_request(Cycle now) {
  const QueueArbiter::Choice choice = arbiter_.choose(queues_, now);
  if (choice.queue == nullptr) return wake_at(choice.next_ready);
  if (now < send_at_) return wake_at(send_at_);
  if (!entry_credits->available(1, now)) return;
  Request& request = choice.queue->head();
  // While a store waits for room for its data, a head that needs less can become ready ahead of it.
  wake_at(now + 1);
  if (!data_credits->available(request.data_words(), now)) return;

  entry_credits->take(1);
  data_credits->take(request.data_words());
  requests->send(&request, now + 1);
  choice.queue->pop(now);
  arbiter_.served();
  send_at_ = now + parameters_.crossbar.request_interval;
}

void WarpScheduler::report_queues(Cycle now) {
  std::array<unsigned, kMaxSchedulers> depths{};
  for (std::size_t index = 0; index < queues_.size(); ++index) {
    depths[index] = queues_[index].size();
    // The waiting warps' cause changes in the cycle after their queue fills.
    if (queues_[index].full() && !queues_[index].was_full(now)) wake_at(now + 1);
  }
  probe()->on_scheduler_queues(now, {depths.data(), queues_.size()});
}

}  // namespace smemsim
