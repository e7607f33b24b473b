#pragma once

#include <unordered_map>
#include <vector>

#include "src/sim/run_window.h"
#include "src/sim/simulate.h"
#include "src/sim/source_places.h"

namespace smemsim {

/// When one access did what. Its cycles count on the time line of the whole run.
struct AccessLife {
  struct Pass {
    Cycle grant = 0;
    CycleWindow in_banks{};
    Wavefront wavefront{};
  };

  AccessId id = kNoAccess;
  std::size_t kernel = 0;  ///< index into RunResult::kernels
  Cycle kernel_start = 0;  ///< AccessResult counts its cycles from here
  WarpId issuer{};
  unsigned scheduler = 0;
  unsigned service_slot = 0;  ///< of its first pass
  Operation op{};
  SiteId site = 0;
  std::uint32_t line = 0;  ///< as in AccessResult
  AccessCost cost{};

  Cycle issue = 0;
  std::vector<Cycle> replays{};  ///< its further issues
  std::vector<Pass> passes{};    ///< at least one
  CycleWindow on_bus{};          ///< empty if it returns no value
  Cycle complete = 0;

  // Its three stages, which follow one another without a gap. None is empty.
  CycleWindow queued() const { return {issue, passes.front().grant}; }
  CycleWindow in_service() const { return {passes.front().grant, passes.back().in_banks.to}; }
  CycleWindow returning() const { return {passes.back().in_banks.to, complete}; }
};

/// Puts together the life of each access that is in flight at some time in a window. It holds only the
/// accesses in flight. A class that overrides one of its events must call it too.
class LifeObserver : public Observer {
 public:
  explicit LifeObserver(CycleWindow window) : window_(window) {}

  void begin_kernel(const Kernel& kernel) override { places_.begin(kernel); }
  void end_kernel(const Kernel& kernel, const Totals& totals) override;
  void on_issue(Cycle cycle, unsigned scheduler, const Request& request) override;
  void on_service_turn(Cycle /*cycle*/, std::span<const ServiceSlot> /*slots*/, unsigned turn) override {
    turn_ = turn;
  }
  void on_grant(Cycle cycle, const Transit& transit) override;
  void on_bank_access(Cycle cycle, const Transit& transit) override;
  void on_return(Cycle cycle, const Request& request, ReturnTrip trip) override;
  void on_complete(const Request& request) override;

 protected:
  /// Called in the order of completion. The life is whole, even where it reaches out of the window.
  virtual void on_life(const AccessLife& life) = 0;

  const RunWindow& window() const { return window_; }
  // Of the current kernel.
  std::size_t kernel_index() const { return kernel_; }
  SourcePlaces& places() { return places_; }
  Cycle on_time_line(Cycle cycle) const { return window_.kernel_start() + cycle; }

 private:
  struct InFlight {
    AccessLife life{};
    std::size_t passes_through_banks = 0;
  };

  InFlight* find(const Request& request);

  RunWindow window_;
  SourcePlaces places_;
  std::size_t kernel_ = 0;
  unsigned turn_ = 0;
  /// The model recycles its requests, so the entries and their lists are used again too.
  std::unordered_map<const Request*, InFlight> in_flight_;
};

}  // namespace smemsim
