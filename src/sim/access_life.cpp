#include "src/sim/access_life.h"

namespace smemsim {

void LifeObserver::end_kernel(const Kernel& /*kernel*/, const Totals& totals) {
  window_.end_kernel(totals.cycles);
  in_flight_.clear();
  ++kernel_;
}

LifeObserver::InFlight* LifeObserver::find(const Request& request) {
  if (request.id == kNoAccess) return nullptr;
  const auto entry = in_flight_.find(&request);
  return entry != in_flight_.end() && entry->second.life.id == request.id ? &entry->second : nullptr;
}

void LifeObserver::on_issue(Cycle cycle, unsigned scheduler, const Request& request) {
  if (request.replays != 0) {
    if (InFlight* const access = find(request)) access->life.replays.push_back(on_time_line(cycle));
    return;
  }
  if (request.id == kNoAccess || cycle >= window_.in_kernel().to) return;
  auto& [life, passes_through_banks] = in_flight_[&request];
  life.id = request.id;
  life.scheduler = scheduler;
  life.replays.clear();
  life.passes.clear();
  passes_through_banks = 0;
}

void LifeObserver::on_grant(Cycle cycle, const Transit& transit) {
  InFlight* const access = find(*transit.request);
  if (access == nullptr) return;
  if (access->life.passes.empty()) access->life.service_slot = turn_;
  access->life.passes.push_back({on_time_line(cycle), {}, *transit.wavefront});
}

void LifeObserver::on_bank_access(Cycle cycle, const Transit& transit) {
  if (InFlight* const access = find(*transit.request)) {
    access->life.passes.at(access->passes_through_banks++).in_banks = {
        on_time_line(cycle), on_time_line(cycle + transit.command().cycles)};
  }
}

void LifeObserver::on_return(Cycle /*cycle*/, const Request& request, ReturnTrip trip) {
  if (InFlight* const access = find(request))
    access->life.on_bus = {on_time_line(trip.on_bus.from), on_time_line(trip.on_bus.to)};
}

void LifeObserver::on_complete(const Request& request) {
  InFlight* const access = find(request);
  if (access == nullptr || request.complete_cycle <= window_.in_kernel().from) return;
  AccessLife& life = access->life;
  life.kernel = kernel_;
  life.kernel_start = window_.kernel_start();
  life.issuer = request.issuer;
  life.op = request.instruction.op;
  life.site = request.instruction.site;
  life.line = places_.line_of(life.site, request.instruction.line);
  life.cost = request.cost;
  life.issue = on_time_line(request.issue_cycle);
  life.complete = on_time_line(request.complete_cycle);
  on_life(life);
}

}  // namespace smemsim
