#include "models/crossbar/address_crossbar.h"

#include <algorithm>
#include <cassert>
#include <functional>
#include <utility>

#include "models/crossbar/replay.h"

namespace smemsim {
namespace {

/// Stepping through a stall of a cycle or two is faster than looking for its end.
bool stalls_for_long(const Parameters& parameters) {
  return std::max(parameters.banks.cycle_time, parameters.crossbar.return_cycles) > 2;
}

}  // namespace

AddressCrossbar::AddressCrossbar(const sc_core::sc_module_name& name, const Parameters& parameters,
                                 Timebase& timebase, unsigned engine_count, bool has_own_engines)
    : MonitoredStage(name, timebase),
      engines(engine_count),
      copy_passes("copy_passes", has_own_engines ? 2 : 0),
      parameters_(parameters),
      needs_general_step_((engine_count != 0 && !has_own_engines) || stalls_for_long(parameters)),
      scripts_(parameters),
      paths_(parameters),
      service_slots_(parameters),
      return_bus_(parameters),
      ports_(parameters),
      loops_(parameters, kTransits) {
  assert(engine_count <= kMaxEngines);
  for (std::size_t index = 0; index < kTransits; ++index) {
    transits_[index].proposal.command.tag.transit = index;
    paths_.prepare(transits_[index]);
    transits_[index].next = &transits_[(index + 1) % kTransits];
  }
}

bool AddressCrossbar::step(Cycle now) {
  if (needs_general_step_) [[unlikely]]
    return step_in_general(now);
  return monitored() ? step_watched(now) : step_as_usual(now, nullptr);
}

[[gnu::noinline, gnu::flatten]] bool AddressCrossbar::step_watched(Cycle now) {
  return step_as_usual(now, monitor());
}

bool AddressCrossbar::step_as_usual(Cycle now, MemoryMonitor* watcher) {
  const bool returns = take_response(now, watcher);
  ServiceSlot& service = admit_requests(now);
  const bool serves = service_slots_.busy();
  take_turn(service, proposals.has_room(now), now, watcher);
  return returns || serves;
}

[[gnu::noinline]] bool AddressCrossbar::step_in_general(Cycle now) {
  const bool returns = engines.all_have_room(now) && take_response(now, monitor());
  service_slots_.end_stall(now);
  ServiceSlot& service = admit_requests(now);
  const bool wants_banks = service.load != 0 && service.idle_turns == 0;
  const bool has_room = proposals.has_room(now);
  const bool stalls = wants_banks && !has_room;
  const bool serves = service_slots_.busy() && !stalls;
  if (stalls) service_slots_.begin_stall(now);
  const Transit* const transit = next_transit_;
  Winners winners;
  if (copy_passes.size() != 0) {
    winners = choose_among_own(wants_banks ? &service.requests.front() : nullptr, has_room, now);
  } else if (has_room) {
    winners.engine = engines.choose(wants_banks, now);
    winners.warps = !winners.engine;
  }
  if (const std::optional<unsigned> engine = winners.engine) {
    LinkIn<Request>& waiting = engines.requests[*engine];
    if (grant(waiting.front(), kFirstEngine + *engine, now, monitor()).sequel == Sequel::kDone)
      waiting.take(now);
  }
  take_turn(service, winners.warps, now, monitor());
  if (next_transit_ != transit) ports_.hold(transit->command().cycles - parameters_.banks.cycle_time, now);
  return returns || serves || winners.engine || winners.copies;
}

AddressCrossbar::Winners AddressCrossbar::choose_among_own(const Request* warp, bool has_room, Cycle now) {
  using enum PortArbiter::User;
  using enum PortArbiter::Need;
  PortArbiter::Needs needs{};
  if (has_room && engines.requests[0].shows(now)) needs[kTensorCores] = kPipe | kReadPort;
  if (copy_passes[0].shows(now)) needs[kCopyReads] = kReadPort;
  if (copy_passes[1].shows(now)) needs[kCopyWrites] = kWritePort;
  const bool starts_load =
      warp != nullptr && warp->placed.script == nullptr && warp->instruction.op.is_load();
  if (has_room && warp != nullptr && !(starts_load && ports_.holds_back_loads(now))) {
    const Operation& op = warp->instruction.op;
    needs[kWarps] = kPipe;
    if (op.is_load() || op.is_atomic()) needs[kWarps] |= kReadPort;
    if (op.is_store() || op.is_atomic()) needs[kWarps] |= kWritePort;
  }
  const bool copies_wait = (needs[kCopyReads] | needs[kCopyWrites]) != 0;
  ports_.choose(needs, now);
  if (starts_load && needs[kWarps] != 0) ports_.start_load(warp->instruction.op.value_words(), now);
  for (const auto user : {kCopyReads, kCopyWrites}) {
    if (needs[user] == 0) continue;
    const CopyPass& pass = copy_passes[user - kCopyReads].take(now);
    if (monitored()) monitor()->on_copy_pass(now, pass);
  }
  return {needs[kTensorCores] != 0 ? std::optional(0U) : std::nullopt, needs[kWarps] != 0, copies_wait};
}

[[gnu::noinline]] Cycle AddressCrossbar::next_timer(Cycle now) const {
  const Cycle admission = requests.shows(now) ? service_slots_.next_try(requests.front(), now) : kNever;
  return first_after(now, {admission, responses.shows_at()});
}

[[gnu::noinline]] void AddressCrossbar::report_depth(Cycle now) {
  unsigned depth = service_slots_.load();
  requests.for_each([&](const Request& /*request*/, Cycle shows_at) { depth += shows_at <= now ? 1 : 0; });
  if (std::exchange(reported_depth_, depth) != depth) monitor()->on_shared_queue(now, depth);
}

bool AddressCrossbar::take_response(Cycle now, MemoryMonitor* watcher) {
  if (!responses.shows(now) || !results.has_room(now)) [[unlikely]]
    return false;
  const BankCommand& response = responses.take(now);
  const Transit& transit = *std::exchange(oldest_transit_, oldest_transit_->next);
  assert(&transit.command() == &response);
  paths_.to_lanes(transit);
  if (transit.is_last) send_result(*transit.request, response.tag.requester, now, watcher);
  return true;
}

void AddressCrossbar::send_result(Request& request, RequesterId requester, Cycle now,
                                  MemoryMonitor* watcher) {
  Script& script = *std::exchange(request.placed.script, nullptr);
  request.plan = script.plan;
  request.cost = script.cost;
  request.work = script.work;
  const unsigned return_cycles = script.return_cycles;
  scripts_.close(script);
  paths_.finish_result(request);
  if (requester >= kFirstEngine) [[unlikely]]
    return engines.results[requester - kFirstEngine].send(request, now + 1);
  const ReturnTrip trip = return_bus_.book(return_cycles, now);
  results.send(request, trip.completion);
  if (watcher != nullptr) watcher->on_return(now, request, trip);
}

ServiceSlot& AddressCrossbar::admit_requests(Cycle now) {
  ServiceSlot& service = service_slots_.at(now);
  while (requests.shows(now) && service_slots_.admit(requests.front(), service, now)) requests.take(now);
  return service;
}

void AddressCrossbar::take_turn(ServiceSlot& service, bool gets_banks, Cycle now, MemoryMonitor* watcher) {
  if (watcher != nullptr)
    watcher->on_service_turn(now, service_slots_.all(), &service - service_slots_.all().data());
  if (service.idle_turns != 0) [[unlikely]] {
    if (--service.idle_turns == 0) vacate(service, now);
  } else if (service.load != 0) [[likely]] {
    gets_banks ? serve_warp(service, now, watcher) : service_slots_.keep_turn();
  }
  if (watcher != nullptr) report_depth(now);
}

void AddressCrossbar::serve_warp(ServiceSlot& service, Cycle now, MemoryMonitor* watcher) {
  Request& request = service.requests.front();
  const Sequel sequel = grant(request, request.issuer.slot, now, watcher).sequel;
  if (sequel != Sequel::kDone && !needs_replay(parameters_.replay, sequel)) return;
  service.requests.pop();
  service.idle_words = request.data_words;
  if (request.replayable) [[unlikely]] {
    send_verdict(request, sequel, now);
  } else {
    service.idle_turns = request.placed.script->idle_turns;
  }
  if (service.idle_turns == 0) vacate(service, now);
}

[[gnu::always_inline]] inline const Wavefront& AddressCrossbar::grant(Request& request, RequesterId requester,
                                                                      Cycle now, MemoryMonitor* watcher) {
  if (request.placed.script == nullptr)
    paths_.set_switches(
        request, request.replayable ? open_replayable(request, now) : scripts_.open(request.instruction));
  assert(request.next_wavefront <= &request.placed.script->wavefronts.back());
  const Wavefront& wavefront = *request.next_wavefront++;

  Transit& transit = *std::exchange(next_transit_, next_transit_->next);
  transit.is_last = wavefront.sequel == Sequel::kDone;
  transit.request = &request;
  transit.wavefront = &wavefront;
  transit.proposal.command.tag.requester = requester;
  paths_.to_banks(transit);
  if (loops_.is_watching()) [[unlikely]]
    loops_.watch(transit, now);
  if (watcher != nullptr) watcher->on_grant(now, transit);
  proposals.send(transit.proposal, now + 1);
  return wavefront;
}

[[gnu::noinline]] PlacedScript AddressCrossbar::open_replayable(const Request& request, Cycle now) {
  if (!is_contended_loop(parameters_, request)) return scripts_.open(request.instruction);
  bool is_in_transit = false;
  for (const Transit* transit = oldest_transit_; transit != next_transit_; transit = transit->next)
    is_in_transit |= transit->request == &request;
  return loops_.begin_round(request, !is_in_transit, now);
}

void AddressCrossbar::vacate(ServiceSlot& service, Cycle now) {
  service_slots_.leave(service, now);
  credits->free_entry(service.idle_words, now);
}

// Tells the scheduler whether and when to replay the request. A warp has at most one verdict in flight, so
// the link always has room.
[[gnu::noinline]] void AddressCrossbar::send_verdict(Request& request, Sequel sequel, Cycle now) {
  const Script& script = *request.placed.script;
  const Wavefront* const end = script.wavefronts.data() + script.wavefronts.size();
  const bool had_conflict = std::count_if(request.next_wavefront, end, std::mem_fn(&Wavefront::conflict)) <
                            script.cost.bank_conflicts;
  unsigned delay = replay_delay(parameters_.replay, had_conflict, sequel);
  if (request.next_wavefront == end && is_contended_loop(parameters_, request)) {
    delay = loops_.end_round(request, sequel, now);
    if (sequel != Sequel::kDone) request.placed.script = nullptr;
  }
  // The delay is between wavefronts, and a replay reaches the crossbar one cycle after its issue.
  request.replay_cycle = sequel == Sequel::kDone ? kNever : now + std::max(delay, 1U) - 1;
  request.resume_cycle = sequel == Sequel::kDone && delay != 0 ? now + delay : 0;
  verdicts.send(request, now + 1);
}

}  // namespace smemsim
