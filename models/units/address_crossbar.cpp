#include "models/units/address_crossbar.h"

#include <utility>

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
                                 Timebase& timebase)
    : Stage(name, timebase),
      parameters_(parameters),
      sequencer_(parameters),
      slots_(parameters),
      return_bus_(parameters),
      wavefronts_(kWavefrontBuffers) {}

bool AddressCrossbar::step(Cycle now) {
  const bool returns = responses->shows(now) && results->has_room(now);
  if (returns) return_data(responses->take(now), now);

  Slot& slot = slots_.begin_cycle(now);
  while (requests->shows(now) && slots_.admit(requests->front(), now)) requests->take(now);
  const bool serves = slots_.busy();
  if (slot.load != 0) take_turn(slot, now);
  if (probe() != nullptr) report_depth(now);
  return returns || serves;
}

Cycle AddressCrossbar::next_timer(Cycle now) const {
  // A request that shows waits at a fence, or for a slot that is about to be given up.
  return requests->shows(now) ? now + 1 : first_after(now, {responses->shows_at()});
}

void AddressCrossbar::report_depth(Cycle now) {
  unsigned depth = slots_.load();
  requests->for_each([&](const Request& /*request*/, Cycle shows_at) { depth += shows_at <= now ? 1 : 0; });
  if (std::exchange(reported_depth_, depth) != depth) probe()->on_shared_queue(now, depth);
}

void AddressCrossbar::return_data(const Wavefront& wavefront, Cycle now) {
  Request& request = *wavefront.request;
  const bool returns_values = request.instruction.op.returns_values();
  if (returns_values && wavefront.action != BankAction::kProbe) route_read_data(wavefront, request.result);
  if (wavefront.sequel != Sequel::kDone) return;
  if (returns_values) finish_result(request.instruction, request.result);
  results->send(&request, return_bus_.completion(request, now));
}

void AddressCrossbar::take_turn(Slot& slot, Cycle now) {
  if (slot.idle_turns == 0 && !grants->has_room(now)) return slots_.keep_turn();
  if (slot.idle_turns != 0) {
    --slot.idle_turns;
  } else {
    Request& request = *slot.requests.front();
    const Sequel sequel = grant_pass(request, now);
    if (sequel != Sequel::kDone && !needs_replay(parameters_.replay, sequel)) return;
    slot.requests.pop();
    slot.idle_turns = idle_turns(request);
    slot.idle_words = request.data_words;
    if (request.replayable) send_verdict(request, sequel, now);
  }
  if (slot.idle_turns != 0) return;
  slots_.leave(slot);
  credits->free_entry(slot.idle_words, now);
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
