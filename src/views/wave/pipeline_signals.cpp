#include "src/views/wave/pipeline_signals.h"

#include <fmt/format.h>

#include <numeric>

#include "models/isa/address_match.h"
#include "src/sim/seats.h"

namespace smemsim::wave {
namespace {

constexpr unsigned kSlotsInView = 4;

/// The first of a kind stays in view.
Bundle::Name numbered(const std::string& scope, std::string_view kind, unsigned index,
                      const std::string& stage = "") {
  return {scope, fmt::format("{}{}_", kind, index), index == 0 ? "" : fmt::format("{} {}", kind, index),
          stage};
}

/// The granted lanes that read a word together with another lane.
LaneMask broadcast_lanes(const Transit& transit) {
  const std::vector<LaneMask> groups =
      groups_within(kWordBytes, transit.request->instruction, transit.wavefront->granted.lanes());
  return std::accumulate(groups.begin(), groups.end(), LaneMask{0}, std::bit_or());
}

/// The lanes that offer the same bytes as another. A lane can also lose to one of another wavefront.
LaneMask contending_lanes(const Proposal& proposal) {
  const Offers& offers = proposal.offers;
  LaneMask contending = proposal.dropped;
  for (unsigned word = 0; word < offers.op.words(); ++word) {
    for_each_group(1, offers.targets[word], offers.lanes[word],
                   [&](LaneMask lanes) { contending |= lane_count(lanes) > 1 ? lanes : 0; });
  }
  return contending;
}

/// For each bank, the lanes that the crossbar has switched to this port of it.
std::array<LaneMask, kMaxBanks> lanes_by_bank(const Transit& transit, unsigned port) {
  std::array<LaneMask, kMaxBanks> lanes{};
  for (unsigned word = 0; word < kMaxLaneWords; ++word) {
    for (const unsigned lane : Lanes(transit.granted_at(port)[word]))
      lanes[bank_of_wire(transit.request->wires[word][lane])] |= lane_bit(lane);
  }
  return lanes;
}

}  // namespace

void AccessBundle::show(AccessId id, const WarpId& issuer, Cycle end) {
  drive_until(end);
  if (id != kNoAccess) access_id.set(id);
  warp.set(issuer.warp);
  block.set(issuer.block);
}

void RequestBundle::show(const Request& request, Cycle end) {
  AccessBundle::show(request.id, request.issuer, end);
  valid.set(1);
  op.set_text(to_string(request.instruction.op));
  line.set(request.instruction.line);
}

void WavefrontBundle::show(const Transit& transit, Cycle end) {
  AccessBundle::show(transit.request->id, transit.request->issuer, end);
  wavefront.set(transit.wavefront->number + 1);
}

PipelineSignals::PipelineSignals(const Parameters& parameters)
    : bank_count_(parameters.banks.count),
      bank_words_(parameters.banks.width_bytes / kWordBytes),
      issue_cycles_(parameters.warp_scheduler.issue_cycles) {
  for (unsigned index = 0; index < parameters.warp_scheduler.count; ++index) {
    bundles_.push_back(&schedulers_.emplace_back(numbered("warp_scheduler", "scheduler", index)));
    scheduler_queues_.push_back(&queues_.add(fmt::format("scheduler{}_queue", index), 16, Radix::kDecimal));
  }
  add_slots(parameters.sm.max_warps);
  bundles_.insert(bundles_.end(), {&residents_, &queues_, &backlog_, &mbarrier_, &bulk_load_, &bulk_store_});
  add_crossbar(parameters.crossbar);
  bundles_.push_back(&arbiter_);
  add_banks(parameters.banks);
}

void PipelineSignals::add_crossbar(const CrossbarParameters& crossbar) {
  for (unsigned slot = 0; slot < crossbar.slots; ++slot)
    bundles_.push_back(&service_slots_.emplace_back(numbered("address_crossbar", "service_slot", slot)));
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    addresses_[lane] = &lanes_.add(fmt::format("lane{}_address", lane), 32, Radix::kDecimal, Drawing::kEdged);
  for (unsigned index = 0; index < kNamedCompletions; ++index)
    completed_.push_back(
        &completions_.add(fmt::format("completion{}_access_id", index), kIdBits, Radix::kDecimal));
  bundles_.insert(bundles_.end(), {&crossbar_, &lanes_, &bus_, &completions_});
}

void PipelineSignals::add_banks(const BankParameters& banks) {
  bundles_.push_back(&command_);
  for (unsigned bank = 0; bank < banks.count; ++bank)
    bundles_.push_back(&banks_.emplace_back(numbered("banks", "bank", bank, "banks"), banks.width_bytes));
  for (unsigned port = 1; port < banks.ports; ++port) {
    for (unsigned bank = 0; bank < banks.count; ++bank) {
      const Bundle::Name name{"banks", fmt::format("bank{}_port{}_", bank, port),
                              fmt::format("bank {}, port {}", bank, port), "banks"};
      bundles_.push_back(&banks_.emplace_back(name, banks.width_bytes));
    }
  }
}

void PipelineSignals::add_slots(unsigned count) {
  for (unsigned slot = 0; slot < count; ++slot) {
    if (slot == 0 || slot == kSlotsInView) {
      bundles_.push_back(
          &warp_states_.emplace_back(Bundle::Name{"warp_scheduler", "", slot == 0 ? "" : "warp states"}));
    }
    slots_.push_back({warp_states_.back().add(fmt::format("slot{}_state", slot), 8 * 16, Radix::kText),
                      residents_.add(fmt::format("slot{}_warp", slot), 8, Radix::kDecimal),
                      residents_.add(fmt::format("slot{}_block", slot), 64, Radix::kDecimal)});
  }
}

void PipelineSignals::begin_kernel(std::uint64_t number) {
  for (Bundle* const bundle : bundles_) bundle->rest();
  results_.clear();
  kernel_.set(number);
  shared_queue_.set(0);
  for (Signal* const queue : scheduler_queues_) queue->set(0);
}

bool PipelineSignals::advance(Cycle cycle) {
  bool is_pending = false;
  for (Bundle* const bundle : bundles_) {
    if (bundle->end() <= cycle) bundle->rest();
    is_pending |= bundle->end() != kNever;
  }
  show_results(cycle);
  return is_pending || !results_.empty();
}

void PipelineSignals::show_issue(Cycle cycle, unsigned scheduler, const Request& request) {
  schedulers_[scheduler].show(request, cycle + issue_cycles_);
  schedulers_[scheduler].replay.set(request.replays != 0 ? 1 : 0);
}

void PipelineSignals::show_warp(const WarpId& warp, WarpState state) {
  const Slot& slot = slots_[warp.slot];
  if (state == WarpState::kIdle) {
    for (Signal* const signal : {&slot.state, &slot.warp, &slot.block}) signal->rest();
    return;
  }
  slot.state.set_text(name_of(state));
  slot.warp.set(warp.warp);
  slot.block.set(warp.block);
}

void PipelineSignals::show_scheduler_queues(std::span<const unsigned> depths) {
  for (std::size_t index = 0; index < depths.size(); ++index) scheduler_queues_[index]->set(depths[index]);
}

void PipelineSignals::show_service_turn(std::span<const ServiceSlot> slots, unsigned turn) {
  for (std::size_t index = 0; index < slots.size(); ++index) {
    const ServiceSlot& slot = slots[index];
    ServiceSlotBundle& signals = service_slots_[index];
    signals.rest();
    if (slot.load == 0) continue;
    signals.owner.set(slot.owner);
    signals.accesses.set(slot.load);
    signals.turn.set(index == turn ? 1 : 0);
    if (slot.idle_turns != 0) {
      signals.idle_turns.set(slot.idle_turns);
    } else if (const AccessId id = slot.requests.front().id; id != kNoAccess) {
      signals.access_id.set(id);
    }
  }
}

void PipelineSignals::show_grant(Cycle cycle, const Transit& transit) {
  const Wavefront& wavefront = *transit.wavefront;
  const Instruction& instruction = transit.request->instruction;
  crossbar_.show(*transit.request, cycle + 1);
  if (transit.command().tag.requester >= kFirstEngine) crossbar_.op.set_text("wgmma");
  crossbar_.phase.set(wavefront.phase + 1);
  crossbar_.wavefront.set(wavefront.number + 1);
  crossbar_.conflict.set(wavefront.conflict ? 1 : 0);
  crossbar_.pending.set(wavefront.pending.lanes());
  crossbar_.granted.set(wavefront.granted.lanes());
  if (wavefront.failed != 0) crossbar_.failed.set(wavefront.failed);
  const LaneMask sharers = writes(wavefront.action) ? 0 : broadcast_lanes(transit);
  if (sharers != 0) crossbar_.broadcast.set(sharers);
  lanes_.drive_until(cycle + 1);
  for (const unsigned lane : Lanes(instruction.op.is_pass() ? 0 : wavefront.granted.lanes()))
    addresses_[lane]->set(instruction.address[lane]);
}

void PipelineSignals::show_arbitration(Cycle cycle, const Transit& transit) {
  arbiter_.show(transit, cycle + 1);
  arbiter_.valid.set(1);
  const Proposal& proposal = transit.proposal;
  if (!proposal.has_offers || proposal.command.action != BankAction::kWrite) return;
  const LaneMask contending = contending_lanes(proposal);
  if (contending == 0) return;
  const LaneMask winners = contending & ~proposal.dropped;
  arbiter_.contending.set(contending);
  arbiter_.winners.set(winners);
  arbiter_.dropped.set(proposal.dropped);
  if (winners != 0) arbiter_.winner.set(lowest_lane(winners));
}

void PipelineSignals::show_bank_access(Cycle cycle, const Transit& transit) {
  const BankCommand& command = transit.command();
  command_.show(transit, cycle + command.cycles);
  command_.tag.set(command.tag.requester);
  for (unsigned port = 0; port < command.ports(); ++port) show_port(cycle + command.cycles, transit, port);
}

void PipelineSignals::show_port(Cycle end, const Transit& transit, unsigned port) {
  const PortSignals& command = transit.command().port(port);
  const BankAction action = transit.command().action;
  const std::array<LaneMask, kMaxBanks> lanes = lanes_by_bank(transit, port);
  for (unsigned bank = 0; bank < bank_count_; ++bank) {
    if (!command.selects(bank)) continue;
    BankBundle& signals = banks_[port * bank_count_ + bank];
    signals.drive_until(end);
    if (transit.request->id != kNoAccess) signals.access_id.set(transit.request->id);
    signals.access.set_text(name_of(action));
    signals.row.set(command.row[bank]);
    signals.lanes.set(lanes[bank]);
    signals.byte_enables.set(command.enables[bank]);
    for (unsigned word = 0; word < bank_words_; ++word) {
      const Word enabled = enabled_bits(command.enables[bank], word);
      if (reads(action)) signals.read_data.set_word(word, command.read_data[wire_of(bank, word)] & enabled);
      if (writes(action))
        signals.write_data.set_word(word, command.write_data[wire_of(bank, word)] & enabled);
    }
  }
}

void PipelineSignals::show_return(Cycle cycle, const Request& request, ReturnTrip trip) {
  if (request.id != kNoAccess) results_.push_back({request.id, request.issuer, trip});
  show_results(cycle);
}

// A completion shows in the access's last cycle, since the waveform has no cycle after a run's last
// completion.
void PipelineSignals::show_results(Cycle cycle) {
  while (!results_.empty() && results_.front().trip.completion <= cycle) results_.pop_front();
  std::size_t count = 0;
  for (const auto& [id, issuer, trip] : results_) {
    if (trip.on_bus.contains(cycle)) bus_.show(id, issuer, trip.on_bus.to);
    if (trip.completion != cycle + 1) continue;
    if (count == 0) completions_.drive_until(cycle + 1);
    if (count < completed_.size()) completed_[count]->set(id);
    completion_count_.set(++count);
  }
}

void PipelineSignals::show_copy_pass(Cycle cycle, const CopyPass& pass) {
  CopyBundle& signals = pass.writes ? bulk_load_ : bulk_store_;
  signals.drive_until(cycle + 1);
  signals.line.set(pass.line);
  signals.block.set(pass.issuer.block);
  signals.address.set(pass.address);
  signals.bytes.set(pass.bytes);
}

void PipelineSignals::show_mbarrier(Cycle cycle, const Job& job, const Mbarrier& mbarrier) {
  mbarrier_.drive_until(cycle + 1);
  mbarrier_.op.set_text(to_string(job.instruction.op));
  mbarrier_.block.set(job.issuer.block);
  mbarrier_.address.set(job.command.mbarrier);
  mbarrier_.phases.set(mbarrier.phases());
  mbarrier_.missing_arrivals.set(mbarrier.missing_arrivals());
  if (mbarrier.missing_bytes() >= 0) mbarrier_.missing_bytes.set(mbarrier.missing_bytes());
}

}  // namespace smemsim::wave
