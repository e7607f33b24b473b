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

  void on_complete(const Request& request) override { tell(&SchedulerMonitor::on_complete, request); }
  void on_warp_end(const WarpId& warp, const WarpTime& time) override {
    tell(&SchedulerMonitor::on_warp_end, warp, time);
  }
  void on_issue(Cycle cycle, unsigned scheduler, const Request& request) override {
    tell(&SchedulerMonitor::on_issue, cycle, scheduler, request);
  }
  void on_warp_state(Cycle cycle, const WarpId& warp, WarpState state) override {
    tell(&SchedulerMonitor::on_warp_state, cycle, warp, state);
  }
  void on_issue_turns(const WarpId& warp, const IssueTurns& turns) override {
    tell(&SchedulerMonitor::on_issue_turns, warp, turns);
  }
  void on_scheduler_queues(Cycle cycle, std::span<const unsigned> depths) override {
    tell(&SchedulerMonitor::on_scheduler_queues, cycle, depths);
  }
  void on_shared_queue(Cycle cycle, unsigned depth) override {
    tell(&MemoryMonitor::on_shared_queue, cycle, depth);
  }
  void on_service_turn(Cycle cycle, std::span<const ServiceSlot> slots, unsigned turn) override {
    tell(&MemoryMonitor::on_service_turn, cycle, slots, turn);
  }
  void on_grant(Cycle cycle, const Transit& transit) override {
    tell(&MemoryMonitor::on_grant, cycle, transit);
  }
  void on_copy_pass(Cycle cycle, const CopyPass& pass) override {
    tell(&MemoryMonitor::on_copy_pass, cycle, pass);
  }
  void on_job_complete(const Job& job) override { tell(&EngineMonitor::on_job_complete, job); }
  void on_mbarrier(Cycle cycle, const Job& job, const Mbarrier& mbarrier) override {
    tell(&EngineMonitor::on_mbarrier, cycle, job, mbarrier);
  }
  void on_arbitrate(Cycle cycle, const Transit& transit) override {
    tell(&MemoryMonitor::on_arbitrate, cycle, transit);
  }
  void on_bank_access(Cycle cycle, const Transit& transit) override {
    tell(&MemoryMonitor::on_bank_access, cycle, transit);
  }
  void on_return(Cycle cycle, const Request& request, ReturnTrip trip) override {
    tell(&MemoryMonitor::on_return, cycle, request, trip);
  }

 private:
  template <class Event, class... Arguments>
  void tell(Event event, const Arguments&... arguments) {
    for (Observer* const observer : observers_) (observer->*event)(arguments...);
  }

  const std::vector<Observer*>& observers_;
};

}  // namespace smemsim
