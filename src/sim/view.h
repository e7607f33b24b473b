#pragma once

#include "src/sim/simulate.h"

namespace smemsim {

/// Watches a run and leaves files behind. Making one claims its paths; until `commit`, files already there
/// stay as they were.
class View {
 public:
  virtual ~View() = default;
  virtual std::vector<Observer*> observers() = 0;
  /// Completes the drafts, once the run has ended well.
  virtual void finish(const RunResult& run) = 0;
  virtual void commit() = 0;
};

}  // namespace smemsim
