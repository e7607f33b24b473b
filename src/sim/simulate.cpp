#include "src/sim/simulate.h"

#include "src/frontend/common/notes.h"
#include "src/sim/kernel_runner.h"
#include "src/sim/run_notes.h"
#include "src/sim/side_by_side.h"

namespace smemsim {
namespace {

RunResult run_input(const Parameters& parameters, Input& input, const SimulationOptions& options) {
  if (options.jobs > 1 && options.observers.empty() && input.prepare_sharing()) {
    RunResult run = run_side_by_side(parameters, input, options);
    // Only a run in one process can tell whether it is a mistake that no block has run, and that takes no
    // time.
    if (run.totals.blocks != 0) return run;
  }
  RunResult run = empty_result(parameters, options);
  KernelRunner runner(parameters, options, run);
  for (std::uint64_t accesses = 0; Kernel* const kernel = input.next_kernel();) {
    run.add(runner.run(*kernel, run.kernels.size(), accesses));
    accesses += run.kernels.back().totals.instructions;
  }
  return run;
}

}  // namespace

RunResult simulate(const Config& config, Input& input, const SimulationOptions& options) {
  RunResult run = run_input(config.parameters(), input, options);
  merge_notes(run.notes, input.input_notes());
  run.prices = config.prices();
  run.changes = config.changes();
  add_run_notes(config, run);
  return run;
}

Cycle simulate_without_conflicts(const Config& config, Input& input, const SimulationOptions& options) {
  Parameters ideal = config.parameters();
  ideal.crossbar.ignore_conflicts = true;
  const SimulationOptions bare{.most_sites = 0,
                               .jobs = options.jobs,
                               .on_progress = options.on_progress,
                               .on_share = options.on_share};
  return run_input(ideal, input, bare).totals.cycles;
}

}  // namespace smemsim
