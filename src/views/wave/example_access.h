#pragma once

#include "src/sim/access_life.h"
#include "src/views/wave/gtkw.h"

namespace smemsim::wave {

/// Chooses the access for a waveform's first screen: of those that lie wholly in the window, and have
/// conflicts if any does, the first of the shortest.
class ExampleAccess final : public LifeObserver {
 public:
  using LifeObserver::LifeObserver;

  std::optional<CycleWindow> lock_step() const override { return window().in_kernel(); }
  /// Once the run has ended.
  FirstScreen screen(const RunResult& run) const;

 private:
  void on_complete(const Request& request) override;
  void on_life(const AccessLife& life) override;

  const Request* completing_ = nullptr;
  std::optional<AccessLife> best_;
  LaneWires wires_{};  ///< of the best
};

}  // namespace smemsim::wave
