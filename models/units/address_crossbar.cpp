#include "models/units/address_crossbar.h"

#include "models/logic/lane_routing.h"
#include "models/logic/latency.h"

namespace smemsim {
namespace {

constexpr std::size_t kWavefrontBuffers = std::bit_ceil(3 * kWavefrontLinkDepth);

}  // namespace

AddressCrossbar::AddressCrossbar(const sc_core::sc_module_name& name, const Parameters& parameters,
                                 Timebase& timebase, Probe* probe)
    : Stage(name, timebase, probe),
      parameters_(parameters),
      sequencer_(parameters),
      slots_(parameters.crossbar.slots),
      wavefronts_(kWavefrontBuffers) {
  queue_.reserve(parameters.crossbar.queue_depth);
}

void AddressCrossbar::step(Cycle now) {
  return_data(now);
  accept(now);
  serve(now);
}

void AddressCrossbar::return_data(Cycle now) {
  const Wavefront* const wavefront = responses->peek(now);
  if (wavefront == nullptr || !results->has_room(now)) return;
  Request& request = *wavefront->request;
  const Operation& op = request.instruction.op;
  if (op.returns_values() && wavefront->action != BankAction::kProbe)
    route_read_data(*wavefront, request.result);
  responses->pop(now);
  if (wavefront->sequel != Sequel::kDone) return;

  if (op.returns_values()) finish_result(request.instruction, request.result);
  const unsigned beats = op.is_matrix() || !op.returns_values() ? 1 : request.progress.plan.phases();
  const unsigned extra = op.is_atomic() ? parameters_.atomics.extra_latency : 0;
  results->send(&request,
                now + parameters_.crossbar.load_latency - shortest_load_latency(parameters_) + beats + extra);
}

void AddressCrossbar::accept(Cycle now) {
  Request* const request = requests->peek(now);
  if (request == nullptr) return;
  if (now < accept_at_) return wake_at(accept_at_);
  if (queue_.size() == parameters_.crossbar.queue_depth) return;
  requests->pop(now);
  unsigned beats = 1;
  if (request->replays == 0) {
    const Operation& op = request->instruction.op;
    if (!op.is_load()) prepare_operands(request->instruction, request->issuer.warp);
    sequencer_.begin(request->instruction, request->first_row, request->progress);
    beats = request->progress.plan.phases() * request->progress.passes_per_grant;
  }
  accept_at_ = now + std::max(beats, parameters_.crossbar.request_interval);
  queue_.push_back(request);
  if (probe() != nullptr) probe()->on_shared_queue(now, queue_.size());
}

bool AddressCrossbar::fill(Slot& slot, Cycle now) {
  WarpMask busy = 0;
  for (const Slot& other : slots_) busy |= other.request != nullptr || other.ready > now ? other.warp : 0;
  for (auto entry = queue_.begin(); entry != queue_.end(); ++entry) {
    Request* const request = *entry;
    const auto fences = [&](const Request* other) {
      return other != nullptr && other->block_slot == request->block_slot && other->epoch < request->epoch;
    };
    if ((busy & warp_bit(request->issuer.slot)) != 0) continue;
    if (std::any_of(queue_.begin(), entry, fences) ||
        std::any_of(slots_.begin(), slots_.end(), [&](const Slot& other) { return fences(other.request); })) {
      return false;
    }
    slot = {request, warp_bit(request->issuer.slot), now};
    queue_.erase(entry);
    if (probe() != nullptr) probe()->on_shared_queue(now, queue_.size());
    return true;
  }
  return false;
}

void AddressCrossbar::serve(Cycle now) {
  if (!grants->has_room(now)) return;
  for (std::size_t tried = 0, index = turn_; tried < slots_.size(); ++tried) {
    Slot& slot = slots_[index];
    index = index + 1 == slots_.size() ? 0 : index + 1;
    if (slot.ready > now || (slot.request == nullptr && !fill(slot, now))) continue;
    grant_pass(slot, now);
    turn_ = index;
    break;
  }
  for (const Slot& slot : slots_) {
    if (slot.request != nullptr || !queue_.empty()) wake_at(std::max(now + 1, slot.ready));
  }
  if (requests->size() != 0) wake_at(now + 1);
}

void AddressCrossbar::grant_pass(Slot& slot, Cycle now) {
  Request& request = *slot.request;
  Wavefront& wavefront = wavefronts_[next_wavefront_++ % kWavefrontBuffers];
  wavefront.request = &request;
  sequencer_.next_pass(request.instruction, request.progress, wavefront);
  if (probe() != nullptr) probe()->on_grant(now, wavefront);
  grants->send(&wavefront, now + 1);
  slot.ready = now + parameters_.crossbar.pass_interval;

  const Sequel sequel = wavefront.sequel;
  if (!parameters_.replay.enabled && (sequel == Sequel::kSamePhase || sequel == Sequel::kNextPhase)) return;
  slot.request = nullptr;
  if (!request.replayable) return;
  request.replay_cycle = kNever;
  if (sequel != Sequel::kDone) {
    request.replay_cycle = now + std::max(replay_delay(request, sequel), cycles_to_crossbar(parameters_)) -
                           cycles_to_crossbar(parameters_);
  }
  verdicts->send(&request, now + 1);
}

unsigned AddressCrossbar::replay_delay(const Request& request, Sequel sequel) const {
  const unsigned load_latency = parameters_.crossbar.load_latency;
  switch (sequel) {
    case Sequel::kSamePhase:
      return request.progress.cost.bank_conflicts == 0 ? parameters_.replay.first_cycles
                                                       : parameters_.replay.later_cycles;
    case Sequel::kWriteBack: return load_latency;
    case Sequel::kRetry: return std::max(parameters_.atomics.retry_cycles, load_latency) - load_latency;
    default: return 0;
  }
}

}  // namespace smemsim
