#include "models/units/address_crossbar.h"

#include "models/logic/lane_routing.h"

namespace smemsim {
namespace {

/// Enough for the three links that wavefronts cross.
constexpr std::size_t kWavefrontBuffers = std::bit_ceil(3 * kWavefrontLinkDepth);

/// An empty phase takes no pass through the banks, but it does take its turn.
unsigned idle_turns(const Request& request) {
  const Progress& progress = request.progress;
  const unsigned least_turns = request.replayable ? 0 : progress.plan.phases() * progress.passes_per_grant;
  return least_turns - std::min(least_turns, progress.cost.wavefronts);
}

}  // namespace

AddressCrossbar::AddressCrossbar(const sc_core::sc_module_name& name, const Parameters& parameters,
                                 Timebase& timebase, Probe* probe)
    : Stage(name, timebase, probe),
      parameters_(parameters),
      sequencer_(parameters),
      slots_(parameters),
      return_bus_(parameters),
      wavefronts_(kWavefrontBuffers) {}

void AddressCrossbar::step(Cycle now) {
  return_data(now);
  Slot& slot = slots_.begin_cycle(now);
  admit_requests(now);
  if (slot.load() != 0) take_turn(slot, now);
  if (slots_.busy()) wake_at(now + 1);
  if (probe() == nullptr) return;
  const unsigned depth = requests->shown(now) + slots_.load();
  if (std::exchange(reported_depth_, depth) != depth) probe()->on_shared_queue(now, depth);
  if (requests->size() != 0) wake_at(now + 1);
}

void AddressCrossbar::return_data(Cycle now) {
  const Wavefront* const wavefront = responses->peek(now);
  if (wavefront == nullptr || !results->has_room(now)) return;
  responses->pop(now);
  Request& request = *wavefront->request;
  const bool returns_values = request.instruction.op.returns_values();
  if (returns_values && wavefront->action != BankAction::kProbe) route_read_data(*wavefront, request.result);
  if (wavefront->sequel != Sequel::kDone) return;
  if (returns_values) finish_result(request.instruction, request.result);
  results->send(&request, return_bus_.completion(request, now));
}

void AddressCrossbar::admit_requests(Cycle now) {
  while (Request* const request = requests->peek(now)) {
    if (!slots_.admit(*request, now)) return wake_at(now + 1);
    requests->pop(now);
  }
}

void AddressCrossbar::take_turn(Slot& slot, Cycle now) {
  if (slot.idle_turns == 0 && !grants->has_room(now)) return slots_.keep_turn();
  slots_.use_turn(now);
  if (slot.idle_turns != 0) {
    --slot.idle_turns;
  } else {
    Request& request = *slot.requests.front();
    const Sequel sequel = grant_pass(request, now);
    if (sequel != Sequel::kDone && !needs_replay(parameters_.replay, sequel)) return;
    slot.requests.pop();
    slot.idle_turns = idle_turns(request);
    slot.idle_words = request.data_words();
    if (request.replayable) send_verdict(request, sequel, now);
  }
  if (slot.idle_turns != 0) return;
  slots_.leave();
  entry_credits->give_back(1, now);
  data_credits->give_back(slot.idle_words, now);
}

Sequel AddressCrossbar::grant_pass(Request& request, Cycle now) {
  if (request.progress.cost.wavefronts == 0) {
    if (!request.instruction.op.is_load()) prepare_operands(request.instruction, request.issuer.warp);
    sequencer_.begin(request.instruction, request.first_row, request.progress);
  }
  Wavefront& wavefront = wavefronts_[next_wavefront_++ % kWavefrontBuffers];
  wavefront.request = &request;
  sequencer_.next_pass(request.instruction, request.progress, wavefront);
  if (probe() != nullptr) probe()->on_grant(now, wavefront);
  grants->send(&wavefront, now + 1);
  return wavefront.sequel;
}

// Each warp has at most one verdict on its way, so the link has room.
void AddressCrossbar::send_verdict(Request& request, Sequel sequel, Cycle now) {
  // A replay needs one cycle from its issue to here.
  const unsigned wait = std::max(replay_delay(parameters_, request.progress, sequel), 1U) - 1;
  request.replay_cycle = sequel == Sequel::kDone ? kNever : now + wait;
  verdicts->send(&request, now + 1);
}

}  // namespace smemsim
