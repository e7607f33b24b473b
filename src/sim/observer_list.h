#pragma once

#include "src/sim/simulate.h"

namespace smemsim {

/// Passes every event on to several observers.
class ObserverList final : public Observer {
 public:
  explicit ObserverList(const std::vector<Observer*>& observers) : observers_(observers) {}

  void begin_kernel(const Kernel& kernel) override { tell(&Observer::begin_kernel, kernel); }
  void end_kernel(const Kernel& kernel, const Totals& totals) override {
    tell(&Observer::end_kernel, kernel, totals);
  }
  void abandon_kernel() override { tell(&Observer::abandon_kernel); }

  void on_complete(const Request& request) override { tell(&Probe::on_complete, request); }
  void on_warp_end(const WarpId& warp, const WarpTime& time) override {
    tell(&Probe::on_warp_end, warp, time);
  }
  void on_issue(Cycle cycle, unsigned scheduler, const Request& request) override {
    tell(&Probe::on_issue, cycle, scheduler, request);
  }
  void on_warp_state(Cycle cycle, const WarpId& warp, WarpState state) override {
    tell(&Probe::on_warp_state, cycle, warp, state);
  }
  void on_scheduler_queues(Cycle cycle, std::span<const unsigned> depths) override {
    tell(&Probe::on_scheduler_queues, cycle, depths);
  }
  void on_shared_queue(Cycle cycle, unsigned depth) override { tell(&Probe::on_shared_queue, cycle, depth); }
  void on_grant(Cycle cycle, const Wavefront& wavefront) override {
    tell(&Probe::on_grant, cycle, wavefront);
  }
  void on_arbitrate(Cycle cycle, const Wavefront& wavefront) override {
    tell(&Probe::on_arbitrate, cycle, wavefront);
  }
  void on_bank_access(Cycle cycle, const Wavefront& wavefront) override {
    tell(&Probe::on_bank_access, cycle, wavefront);
  }

 private:
  template <class Event, class... Arguments>
  void tell(Event event, const Arguments&... arguments) {
    for (Observer* const observer : observers_) (observer->*event)(arguments...);
  }

  const std::vector<Observer*>& observers_;
};

}  // namespace smemsim
