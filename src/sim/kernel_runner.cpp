#include "src/sim/kernel_runner.h"

#include <algorithm>

#include "models/chip/legality.h"
#include "models/crossbar/phase_plan.h"
#include "models/sm.h"
#include "models/systemc/context.h"
#include "src/frontend/common/notes.h"
#include "src/sim/launch_limits.h"
#include "src/sim/observer_list.h"

namespace smemsim {
namespace {

/// What the user can do about an instruction that the compiler chose and the chip lacks.
std::string_view remedy_for(const Operation& op, const Parameters& chip, const KernelInfo& kernel) {
  if (!kernel.extents || chip.has(op)) return {};
  return op.kind == OpKind::kLoadMatrix
             ? "; choose a later chip with --arch. wmma is simulated with ldmatrix, whatever --cuda-arch says"
             : "; compile for this chip with --cuda-arch sm_NN (nvcc's -arch), or choose a later one with "
               "--arch";
}

void run_to_end(Sm& sm, Kernel& kernel, const Parameters& chip) {
  sm.launch(kernel);
  sc_core::sc_start();
  try {
    sm.rethrow_failure();
  } catch (const ProgramFault& fault) {
    throw ChipRefusal({kernel.info().file, fault.at().line},
                      fault.what() + std::string(remedy_for(fault.at().op, chip, kernel.info())));
  }
  if (!sm.idle()) throw std::logic_error("the SM stopped before its kernel ended");
}

CycleWindow covering(CycleWindow left, CycleWindow right) {
  if (left.to == 0 || right.to == 0) return left.to == 0 ? right : left;
  return {std::min(left.from, right.from), std::max(left.to, right.to)};
}

Sm::Options sm_options(const SimulationOptions& options, Monitor& observers, std::uint64_t earlier_accesses) {
  Sm::Options sm{.lock_step = options.lock_step,
                 .monitor_only_in_lock_step = true,
                 .earlier_accesses = earlier_accesses};
  for (const Observer* const observer : options.observers) {
    const std::optional<CycleWindow> wanted = observer->lock_step();
    sm.monitor = &observers;
    sm.monitor_only_in_lock_step &= wanted.has_value();
    sm.lock_step = covering(sm.lock_step, wanted.value_or(CycleWindow{}));
  }
  return sm;
}

}  // namespace

KernelOutcome KernelRunner::run(Kernel& kernel, std::size_t index, std::uint64_t earlier_accesses) {
  check_launch(parameters_, kernel.info());
  const SimulationContext context;
  ObserverList observers(options_.observers);
  Sm sm("sm", parameters_, collector_, sm_options(options_, observers, earlier_accesses));
  if (!options_.per_access) sm.memory().discard_results();
  try {
    collector_.begin(kernel, index);
    observers.begin_kernel(kernel);
    run_to_end(sm, kernel, parameters_);
    KernelOutcome outcome = collector_.finish(kernel);
    outcome.result.code = kernel.info().code;
    merge_notes(outcome.notes, launch_notes(parameters_, kernel.info()));
    observers.end_kernel(kernel, outcome.result.totals);
    return outcome;
  } catch (...) {
    observers.abandon_kernel();
    throw;
  }
}

RunResult empty_result(const Parameters& parameters, const SimulationOptions& options) {
  const BankParameters& banks = parameters.banks;
  RunResult run{.arch = parameters.name,
                .peak_bytes_per_cycle = peak_bytes_per_cycle(parameters),
                .bank_cycle_time = banks.cycle_time,
                .sites = SortedList<SiteResult>(options.most_sites)};
  if (options.per_warp) run.warps.emplace();
  if (options.per_access) run.accesses.emplace();
  return run;
}

}  // namespace smemsim
