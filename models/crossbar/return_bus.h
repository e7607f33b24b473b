#pragma once

#include <algorithm>

#include "models/chip/cycle.h"
#include "models/crossbar/phase_plan.h"

namespace smemsim {

/// The cycles for which an access's result occupies the return bus. Every phase counts, even one without an
/// active lane.
inline unsigned cycles_on_return_bus(const CrossbarParameters& crossbar, const Operation& op,
                                     const PhasePlan& plan) {
  // Each matrix of an ldmatrix fills a register of its own, which leaves as soon as it has been read.
  const unsigned phases = op.is_matrix() ? 1 : plan.phases();
  return op.returns_values() ? phases * crossbar.return_cycles : 0;
}

/// The crossbar takes nothing from the banks while so many accesses have left them and not yet completed.
inline unsigned most_results_under_way(const CrossbarParameters& crossbar) {
  return crossbar.load_latency + kWarpSize;
}

struct ReturnTrip {
  CycleWindow on_bus{};  ///< empty if there is no value to return
  Cycle completion = 0;
};

/// Carries results back to the registers, in order. A store does not occupy the bus, but still completes
/// after the accesses before it.
class ReturnBus {
 public:
  explicit ReturnBus(const Parameters& parameters)
      : phase_cycles_(parameters.crossbar.return_cycles),
        rest_of_latency_(parameters.crossbar.load_latency - parameters.shortest_load_latency()) {}

  /// For an access whose last wavefront came back from the banks in cycle `now`.
  ReturnTrip book(unsigned cycles_on_bus, Cycle now) {
    const Cycle start = std::max(free_at_, now);
    free_at_ = start + cycles_on_bus;
    return {{start, free_at_}, std::max(free_at_, now + phase_cycles_) + rest_of_latency_};
  }

 private:
  unsigned phase_cycles_;
  unsigned rest_of_latency_;
  Cycle free_at_ = 0;
};

}  // namespace smemsim
