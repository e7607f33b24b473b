#pragma once

#include <string>

#include "src/advise/advice.h"
#include "tests/common/simulation.h"

namespace smemsim::test {

struct Advised {
  advise::Advice advice;
  std::string written;  ///< the trace under the best layout
  Counts before{};
  Counts after{};  ///< of a run of `written`

  const advise::KernelAdvice& kernel() const { return advice.kernels.at(0); }
  /// The regions that the first kernel's best layout changes.
  std::vector<advise::PlacedRegion> changes() const;
};

/// What each access of a run has loaded.
std::vector<std::vector<PerLane<Word>>> values_of(const ListedResult& run);

/// Advises on a trace and runs the result. Fails the test unless it has the same accesses, at addresses that
/// correspond byte for byte, loads the same values and costs what was predicted.
Advised advise_and_check(const Config& config, const std::string& trace);

}  // namespace smemsim::test
