#pragma once

#include <vector>

#include "models/kernel/credits.h"
#include "models/kernel/link.h"
#include "models/kernel/stage.h"
#include "models/logic/latency.h"
#include "models/logic/service_slots.h"

namespace smemsim {

/// Wavefronts that each link between the crossbar, the arbiter and the banks holds: the least for full rate.
inline constexpr std::size_t kWavefrontLinkDepth = 2;

/// Takes requests in order, grants one pass a cycle, and routes what the banks read back to the lanes.
class AddressCrossbar final : public Stage {
 public:
  /// The queue that the schedulers share. Its room is counted in credits, which go back after a request's
  /// last turn.
  LinkPort<Request> requests{"requests"};
  Port<Credits> credits{"credits"};

  LinkPort<Wavefront> grants{"grants"};
  LinkPort<Wavefront> responses{"responses"};

  /// A replayable request goes here whenever it needs a replay, and when it has had its last pass.
  LinkPort<Request> verdicts{"verdicts"};
  LinkPort<Request> results{"results"};

  AddressCrossbar(const sc_core::sc_module_name& name, const Parameters& parameters, Timebase& timebase);

  bool step(Cycle now) override;
  Cycle next_timer(Cycle now) const override;

 private:
  using Slot = ServiceSlots::Slot;

  void return_data(const Wavefront& wavefront, Cycle now);
  void take_turn(Slot& slot, Cycle now);
  Sequel grant_pass(Request& request, Cycle now);
  void send_verdict(Request& request, Sequel sequel, Cycle now);
  void report_depth(Cycle now);

  const Parameters& parameters_;
  PassSequencer sequencer_;
  ServiceSlots slots_;
  ReturnBus return_bus_;
  std::vector<Wavefront> wavefronts_;
  std::size_t next_wavefront_ = 0;
  unsigned reported_depth_ = 0;
};

}  // namespace smemsim
