#pragma once

#include "src/sim/collector.h"

namespace smemsim {

/// Simulates the kernels of a run, each on a fresh SM in a SystemC context of its own.
class KernelRunner {
 public:
  /// Sites, warps and accesses go into the lists of `run`. All three arguments must outlive the runner.
  KernelRunner(const Parameters& parameters, const SimulationOptions& options, RunResult& run)
      : parameters_(parameters), options_(options), collector_(run, options) {}

  /// `index` is the kernel's position in the run. The ids of its accesses follow `earlier_accesses`.
  KernelOutcome run(Kernel& kernel, std::size_t index, std::uint64_t earlier_accesses);

 private:
  const Parameters& parameters_;
  const SimulationOptions& options_;
  Collector collector_;
};

/// A result to which no kernel has been added yet.
RunResult empty_result(const Parameters& parameters, const SimulationOptions& options);

}  // namespace smemsim
