#include "src/sim/simulate.h"

#include <algorithm>

#include "models/kernel/context.h"
#include "models/logic/legality.h"
#include "models/units/sm.h"
#include "src/sim/collector.h"
#include "src/sim/observer_list.h"
#include "src/sim/run_notes.h"

namespace smemsim {
namespace {

void run_to_end(Sm& sm, Kernel& kernel) {
  sm.launch(kernel);
  sc_core::sc_start();
  try {
    sm.rethrow_failure();
  } catch (const ProgramFault& fault) {
    throw InputError({kernel.info().file, fault.at().line}, fault.what());
  }
  if (!sm.idle()) throw std::logic_error("the SM stopped before its kernel ended");
}

CycleWindow lock_step_window(const SimulationOptions& options) {
  CycleWindow all = options.lock_step;
  for (const Observer* const observer : options.observers) {
    const CycleWindow wanted = observer->lock_step();
    if (wanted.to == 0) continue;
    all = all.to == 0 ? wanted : CycleWindow{std::min(all.from, wanted.from), std::max(all.to, wanted.to)};
  }
  return all;
}

void run_kernel(const Parameters& parameters, Kernel& kernel, const SimulationOptions& options,
                RunResult& run) {
  const SimulationContext context;
  Collector collector(run, options);
  ObserverList observers(options.observers);
  Sm sm("sm", parameters, collector,
        {.lock_step = lock_step_window(options), .probe = options.observers.empty() ? nullptr : &observers});
  try {
    observers.begin_kernel(kernel);
    run_to_end(sm, kernel);
    observers.end_kernel(kernel, collector.finish(kernel));
  } catch (...) {
    observers.abandon_kernel();
    throw;
  }
}

template <class Record>
void sort_by_warp(std::optional<std::deque<Record>>& records) {
  if (!records) return;
  std::stable_sort(records->begin(), records->end(), [](const Record& left, const Record& right) {
    return std::tie(left.kernel, left.block, left.warp) < std::tie(right.kernel, right.block, right.warp);
  });
}

RunResult run_input(const Parameters& parameters, Input& input, const SimulationOptions& options) {
  const BankParameters& banks = parameters.banks;
  RunResult run{.arch = parameters.name,
                .peak_bytes_per_cycle = static_cast<double>(banks.row_bytes()) / banks.cycle_time,
                .bank_cycle_time = banks.cycle_time};
  if (options.per_warp) run.warps.emplace();
  if (options.per_access) run.accesses.emplace();
  while (Kernel* const kernel = input.next_kernel()) run_kernel(parameters, *kernel, options, run);
  sort_by_warp(run.warps);
  sort_by_warp(run.accesses);
  return run;
}

}  // namespace

RunResult simulate(const Config& config, Input& input, const SimulationOptions& options) {
  RunResult run = run_input(config.parameters(), input, options);
  add_run_notes(config, run);
  return run;
}

Cycle simulate_without_conflicts(const Config& config, Input& input) {
  Parameters ideal = config.parameters();
  ideal.crossbar.ignore_conflicts = true;
  return run_input(ideal, input, {.most_sites = 0}).totals.cycles;
}

}  // namespace smemsim
