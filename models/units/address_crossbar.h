#pragma once

#include <vector>

#include "models/kernel/link.h"
#include "models/logic/scheduling_policy.h"

namespace smemsim {

/// Wavefronts that each link between the crossbar, the arbiter and the banks holds: the least for full rate.
inline constexpr std::size_t kWavefrontLinkDepth = 2;

/// Queues requests, serves a few at a time pass by pass, and routes what the banks read back to the lanes.
class AddressCrossbar final : public Stage {
 public:
  LinkPort<Request> requests{"requests"};
  LinkPort<Wavefront> grants{"grants"};
  LinkPort<Wavefront> responses{"responses"};
  /// For a request that can be replayed: it goes here when it needs that, and when it has had its last pass.
  LinkPort<Request> verdicts{"verdicts"};
  LinkPort<Request> results{"results"};

  AddressCrossbar(const sc_core::sc_module_name& name, const Parameters& parameters, Timebase& timebase,
                  Probe* probe);

  void step(Cycle now) override;

 private:
  struct Slot {
    Request* request = nullptr;
    WarpMask warp = 0;
    Cycle ready = 0;
  };

  void return_data(Cycle now);
  void accept(Cycle now);
  void serve(Cycle now);
  bool fill(Slot& slot, Cycle now);
  void grant_pass(Slot& slot, Cycle now);
  unsigned replay_delay(const Request& request, Sequel sequel) const;

  const Parameters& parameters_;
  PassSequencer sequencer_;
  std::vector<Request*> queue_;
  std::vector<Slot> slots_;
  unsigned turn_ = 0;
  Cycle accept_at_ = 0;
  std::vector<Wavefront> wavefronts_;
  std::size_t next_wavefront_ = 0;
};

}  // namespace smemsim
