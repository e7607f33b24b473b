#include "models/engines/engines.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "models/chip/legality.h"

namespace smemsim {

Engines::Engines(const sc_core::sc_module_name& name, const Parameters& parameters, Timebase& timebase,
                 MemoryPipeline& memory, HeldWarps& warps, ResultSink& sink)
    : MonitoredStage(name, timebase),
      parameters_(parameters),
      memory_(memory),
      warps_(warps),
      sink_(sink),
      mbarriers_(parameters.mbarrier),
      loads_("copy_writes", parameters, false),
      stores_("copy_reads", parameters, true),
      tensor_cores_(parameters) {
  memory.connect_own_engines(tensor_cores_, stores_.passes, loads_.passes);
}

void Engines::set_surroundings(EngineSurroundings* surroundings) {
  loads_.set_surroundings(surroundings);
  stores_.set_surroundings(surroundings);
  tensor_cores_.set_surroundings(surroundings);
}

[[gnu::noinline]] bool Engines::step(Cycle now) {
  if (!in_use_) return false;
  bool busy = end_jobs(now);
  has_news_ |= busy;
  if (has_news_ || unseen_ != 0) busy |= serve_held_warps(now);
  const bool lacked_room = !loads_.has_room() || !stores_.has_room();
  busy |= loads_.step(now);
  busy |= stores_.step(now);
  busy |= tensor_cores_.step(now);
  has_news_ |= busy && lacked_room;
  if (busy && warps_.all_wait()) check_progress(now);
  return busy;
}

[[gnu::noinline]] Cycle Engines::next_timer(Cycle now) const {
  if (unseen_ != 0 || has_news_) return now + 1;
  return std::min({loads_.next_timer(now), stores_.next_timer(now), tensor_cores_.next_timer(now),
                   after_copies_.empty() ? kNever : after_copies_.begin()->first});
}

Engines::Client& Engines::hold(const WarpId& warp, Cycle now) {
  in_use_ = true;
  clients_.resize(parameters_.sm.max_warps);
  clients_in_use_ |= warp_bit(warp.slot);
  held_ |= warp_bit(warp.slot);
  unseen_ |= warp_bit(warp.slot);
  timebase().request_tick(now + 1);
  clients_[warp.slot].held.issue_cycle = now;
  return clients_[warp.slot];
}

[[gnu::noinline]] void Engines::take(const Request& command, unsigned block_entry, Cycle copies_arrive,
                                     Cycle now) {
  const Instruction& instruction = command.instruction;
  hold(command.issuer, now).held = {
      command.issuer, block_entry, command.first_row, instruction.header(), command_of(instruction), now, {},
      copies_arrive};
}

[[gnu::noinline]] void Engines::drain(const WarpId& warp, Cycle now) { hold(warp, now).is_draining = true; }

[[gnu::noinline]] void Engines::end_block(unsigned block_entry) { mbarriers_.forget_block(block_entry); }

// A change by one warp reaches those before it in the next cycle.
bool Engines::serve_held_warps(Cycle now) {
  const WarpMask candidates = std::exchange(has_news_, false) ? held_ : unseen_;
  bool served = false;
  for (const unsigned slot : WarpSlots(candidates)) {
    Client& client = clients_[slot];
    if (client.held.issue_cycle == now) continue;
    unseen_ &= ~warp_bit(slot);
    served = true;
    const Cycle cycle = serve(client, now);
    if (cycle == kNever) continue;
    let_go(slot, std::max(cycle, now + 1));
  }
  return served;
}

void Engines::let_go(unsigned slot, Cycle cycle) {
  held_ &= ~warp_bit(slot);
  warps_.resume(slot, cycle);
  Job& job = clients_[slot].held;
  if (!job.instruction.op.is_any({OpKind::kMbarrierWait, OpKind::kBulkWait, OpKind::kWgmmaWait})) return;
  job.complete_cycle = cycle;
  end_job(job);
}

void Engines::end_job(const Job& job) {
  sink_.on_job_end(job);
  if (monitored()) monitor()->on_job_complete(job);
}

Cycle Engines::serve(Client& client, Cycle now) {
  const Job& job = client.held;
  const auto when = [&](bool is_over) { return is_over ? now : kNever; };
  if (client.is_draining) {
    if (client.loads != 0 || !client.stores.drained() || !client.wgmmas.drained()) return kNever;
    clients_in_use_ &= ~warp_bit(job.issuer.slot);
    client = {};
    return now;
  }
  switch (job.kind()) {
    case OpKind::kBulkLoad:
    case OpKind::kBulkStore: return serve_copy(client, now);
    case OpKind::kBulkCommit: client.stores.commit(); return now;
    case OpKind::kBulkWait: return when(client.stores.pending_groups() <= job.command.pending);
    case OpKind::kWgmma: return serve_wgmma(client, now);
    case OpKind::kWgmmaCommit: client.wgmmas.commit(); return now;
    case OpKind::kWgmmaWait: return when(client.wgmmas.pending_groups() <= job.command.pending);
    default: return serve_mbarrier(client, now);
  }
}

Cycle Engines::serve_mbarrier(Client& client, Cycle now) {
  Job& job = client.held;
  const MbarrierParameters& timing = parameters_.mbarrier;
  if (job.kind() == OpKind::kMbarrierWait) {
    has_news_ |= mbarriers_.bring_from_outside(job);
    return mbarriers_.lets_pass(job) ? mbarriers_.take_turn(now) + timing.latency - 1 : kNever;
  }
  if (job.command.after_copies != 0 && job.complete_cycle > now) {
    after_copies_.emplace(job.complete_cycle, job);
    ++client.loads;
  } else {
    change_mbarrier(job, now);
  }
  return std::max(mbarriers_.take_turn(now), job.issue_cycle + timing.issue_cycles);
}

Cycle Engines::serve_copy(Client& client, Cycle now) {
  const bool is_load = client.held.kind() == OpKind::kBulkLoad;
  CopyChannel& channel = is_load ? loads_ : stores_;
  if (!channel.has_room()) return kNever;
  memory_.open_own_engines();
  channel.add(client.held);
  if (is_load) {
    ++client.loads;
  } else {
    client.stores.issue();
  }
  return now + parameters_.bulk.issue_cycles - 1;
}

WarpMask Engines::warpgroup_of(const Job& wgmma) const {
  WarpMask members = 0;
  for (const unsigned slot : WarpSlots(clients_in_use_)) {
    const Job& theirs = clients_[slot].held;
    if (theirs.block_entry == wgmma.block_entry &&
        theirs.issuer.warp / kWarpgroupWarps == wgmma.issuer.warp / kWarpgroupWarps)
      members |= warp_bit(slot);
  }
  return members;
}

// A wgmma starts once each of the four warps has issued it.
Cycle Engines::serve_wgmma(Client& client, Cycle now) {
  if (client.queued_wgmmas == parameters_.wgmma.queue_depth) return kNever;
  ++client.queued_wgmmas;
  client.wgmmas.issue();
  client.unmatched.push_back(client.held);
  const WarpMask members = warpgroup_of(client.held);
  unsigned ready = 0;
  for (const unsigned slot : WarpSlots(members)) ready += clients_[slot].unmatched.empty() ? 0 : 1;
  if (ready < kWarpgroupWarps) return now;
  memory_.open_own_engines();
  tensor_cores_.add(clients_[*WarpSlots(members)].unmatched.front());
  for (const unsigned slot : WarpSlots(members)) clients_[slot].unmatched.pop_front();
  return now;
}

void Engines::change_mbarrier(const Job& job, Cycle now) {
  const Mbarrier* const mbarrier = mbarriers_.apply(job);
  has_news_ = true;
  if (mbarrier != nullptr && monitored()) monitor()->on_mbarrier(now, job, *mbarrier);
}

bool Engines::end_jobs(Cycle now) {
  bool ends = false;
  for (; !after_copies_.empty() && after_copies_.begin()->first <= now; ends = true) {
    const Job job = after_copies_.extract(after_copies_.begin()).mapped();
    --clients_[job.issuer.slot].loads;
    change_mbarrier(job, now);
  }
  for (; const std::optional<Job> load = loads_.take_completed(now); ends = true) {
    --clients_[load->issuer.slot].loads;
    change_mbarrier(*load, now);
    end_job(*load);
  }
  for (; const std::optional<Job> store = stores_.take_completed(now); ends = true) {
    clients_[store->issuer.slot].stores.complete();
    end_job(*store);
  }
  for (; const std::optional<Job> wgmma = tensor_cores_.take_multiplied(now); ends = true) {
    for (const unsigned slot : WarpSlots(warpgroup_of(*wgmma))) --clients_[slot].queued_wgmmas;
  }
  for (; const std::optional<Job> wgmma = tensor_cores_.take_completed(now); ends = true) {
    for (const unsigned slot : WarpSlots(warpgroup_of(*wgmma))) clients_[slot].wgmmas.complete();
    end_job(*wgmma);
  }
  return ends;
}

// A wait for a numbered phase is known to have ended where the input was made. If it cannot end here, the
// warps were ordered there by something that the input leaves out, such as a flag, so it is let go.
[[gnu::noinline]] void Engines::check_progress(Cycle now) {
  if (held_ == 0 || unseen_ != 0 || has_news_ || !loads_.idle() || !stores_.idle() || !tensor_cores_.idle() ||
      !after_copies_.empty())
    return;
  for (const unsigned slot : WarpSlots(held_)) {
    const Client& client = clients_[slot];
    if (client.is_draining || client.held.kind() != OpKind::kMbarrierWait ||
        client.held.command.phases == kAbsent)
      continue;
    timebase().request_tick(now + 1);
    return let_go(slot, now + 1);
  }
  for (const unsigned slot : WarpSlots(clients_in_use_)) {
    if (clients_[slot].unmatched.empty()) continue;
    const Job& wgmma = clients_[slot].unmatched.front();
    const unsigned first = wgmma.issuer.warp / kWarpgroupWarps * kWarpgroupWarps;
    throw ProgramFault("deadlock: this wgmma needs all of warps " + std::to_string(first) + " to " +
                           std::to_string(first + kWarpgroupWarps - 1) + ", and some never issue it",
                       wgmma.instruction);
  }
  const Job& wait = clients_[*WarpSlots(held_)].held;
  throw ProgramFault("deadlock: warp " + std::to_string(wait.issuer.warp) +
                         " waits for ever at the mbarrier at address " +
                         std::to_string(wait.command.mbarrier) + ": " + mbarriers_.lack_of(wait),
                     wait.instruction);
}

}  // namespace smemsim
