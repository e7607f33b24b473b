#pragma once

#include <array>

#include "models/crossbar/data_paths.h"
#include "models/crossbar/engine_inputs.h"
#include "models/crossbar/memory_monitor.h"
#include "models/crossbar/port_arbiter.h"
#include "models/crossbar/retry_loops.h"
#include "models/crossbar/return_bus.h"
#include "models/crossbar/service_slots.h"
#include "models/systemc/credits.h"
#include "models/systemc/port.h"
#include "models/systemc/stage.h"

namespace smemsim {

/// The capacity of the links between the crossbar, the write arbiter and the banks. Two entries are the
/// fewest that carry a wavefront in every cycle.
inline constexpr std::size_t kWavefrontLinkDepth = 2;

/// Takes accesses in order, sends the banks one command a cycle, and routes their answers back to the lanes.
class AddressCrossbar final : public MonitoredStage<MemoryMonitor> {
 public:
  // The other ends of WarpPorts.
  LinkIn<Request> requests{"requests"};
  Port<Credits> credits{"credits"};
  LinkOut<Request> verdicts{"verdicts"};
  LinkOut<Request> results{"results"};

  EngineInputs engines;
  sc_core::sc_vector<LinkIn<CopyPass>> copy_passes;  ///< of an SM's own copy engine: reads, then writes

  LinkOut<Proposal> proposals{"proposals"};
  LinkIn<BankCommand> responses{"responses"};

  AddressCrossbar(const sc_core::sc_module_name& name, const Parameters& parameters, Timebase& timebase,
                  unsigned engine_count, bool has_own_engines);

  bool step(Cycle now) override;
  Cycle next_timer(Cycle now) const override;
  /// The record of a command that has been sent and whose response has not been taken yet.
  const Transit& transit(Tag tag) const { return transits_[tag.transit]; }
  void open_own_engines() { needs_general_step_ = true; }
  void discard_results() { paths_.discard_results(); }

 private:
  /// One for each entry of the three links that a wavefront crosses.
  static constexpr std::size_t kTransits = 3 * kWavefrontLinkDepth;

  /// `watcher` is the monitor, or null. It is passed on so that a run without one tests for it once a cycle.
  bool step_as_usual(Cycle now, MemoryMonitor* watcher);
  bool step_watched(Cycle now);
  /// The step for a memory that has engines, or whose banks can keep a wavefront waiting for long. Unlike the
  /// usual one, it reports such a wait as a cycle without work, so that time can jump to its end.
  bool step_in_general(Cycle now);
  struct Winners {
    std::optional<unsigned> engine{};
    bool warps = false;
    bool copies = false;  ///< a copy has had a port, or waits for one
  };
  /// `warp` is the access whose turn it is, if there is one.
  Winners choose_among_own(const Request* warp, bool has_room, Cycle now);
  bool take_response(Cycle now, MemoryMonitor* watcher);
  void send_result(Request& request, RequesterId requester, Cycle now, MemoryMonitor* watcher);
  /// Returns the service slot whose turn it is.
  ServiceSlot& admit_requests(Cycle now);
  void take_turn(ServiceSlot& service, bool gets_banks, Cycle now, MemoryMonitor* watcher);
  void serve_warp(ServiceSlot& service, Cycle now, MemoryMonitor* watcher);
  /// Sends the request's next wavefront to the write arbiter, as a proposed bank command.
  const Wavefront& grant(Request& request, RequesterId requester, Cycle now, MemoryMonitor* watcher);
  PlacedScript open_replayable(const Request& request, Cycle now);
  void vacate(ServiceSlot& service, Cycle now);
  void send_verdict(Request& request, Sequel sequel, Cycle now);
  void report_depth(Cycle now);

  const Parameters& parameters_;
  bool needs_general_step_;
  ScriptMemo scripts_;
  DataPaths paths_;
  ServiceSlots service_slots_;
  ReturnBus return_bus_;
  PortArbiter ports_;
  std::array<Transit, kTransits> transits_{};
  Transit* next_transit_ = transits_.data();
  const Transit* oldest_transit_ = transits_.data();  ///< responses come back in this order
  unsigned reported_depth_ = 0;
  RetryLoops loops_;
};

}  // namespace smemsim
