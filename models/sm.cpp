#include "models/sm.h"

#include "models/chip/legality.h"

namespace smemsim {
namespace {

/// The most cycles that the stages run ahead of simulated time before they yield to SystemC.
constexpr Cycle kQuantum = 4096;

}  // namespace

Sm::Sm(const sc_core::sc_module_name& name, Parameters parameters, ResultSink& sink, const Options& options)
    : sc_module(name),
      parameters_(std::move(parameters)),
      options_(options),
      timebase_(options.period),
      warp_scheduler_("warp_scheduler", parameters_, timebase_, sink, options.monitor),
      memory_(parameters_, timebase_, MemoryPipeline::OwnEngines{}),
      engines_("engines", parameters_, timebase_, memory_, warp_scheduler_.held_warps(), sink) {
  warp_scheduler_.number_after(options.earlier_accesses);
  warp_scheduler_.connect(engines_);
  if (options.units != nullptr) warp_scheduler_.connect(*options.units);
  memory_.connect(warp_scheduler_);
  warp_scheduler_.banks(memory_.banks());

  SC_METHOD(drive);
  sensitive << resume_;
  dont_initialize();
}

void Sm::launch(BlockSource& source) {
  if (!idle()) throw std::logic_error("launch on an SM that is still running");
  warp_scheduler_.launch(source);
  resume_.notify(sc_core::SC_ZERO_TIME);
}

// Runs at a launch, at the edges of the lock-step window, and between quanta outside it.
void Sm::drive() {
  timebase_.guard([this] {
    if (idle()) return;
    const Cycle now = timebase_.now();
    const CycleWindow window = options_.lock_step;
    if (options_.monitor != nullptr) {
      Monitor* const monitor =
          window.contains(now) || !options_.monitor_only_in_lock_step ? options_.monitor : nullptr;
      warp_scheduler_.set_monitor(monitor);
      memory_.set_monitor(monitor);
      engines_.set_monitor(monitor);
    }

    if (window.contains(now)) {
      warp_scheduler_.enter_lock_step(now);
      timebase_.start_lock_step(window.to);
      return timebase_.notify(resume_, window.to);
    }
    const Cycle window_start = now < window.from ? window.from : kNever;
    const Cycle next = run_ahead(now, std::min(now + kQuantum, window_start));
    if (next == kNever || idle()) return;
    if (!timebase_.reaches(next))
      throw ProgramFault("the kernel runs past cycle " + std::to_string(next) + ", beyond SystemC's clock",
                         {});
    timebase_.notify(resume_, std::min(next, window_start));
  });
}

// All four steps are inlined here, except for the parts that are marked as large or rare. Any order of the
// steps gives the same results.
[[gnu::flatten]] Cycle Sm::run_ahead(Cycle now, Cycle end) {
  while (now < end) {
    bool busy = warp_scheduler_.step(now);
    busy |= memory_.step(now);
    if (engines_.in_use()) [[unlikely]]
      busy |= engines_.step(now);
    if (busy) [[likely]] {
      ++now;
    } else {
      now = std::min({warp_scheduler_.next_timer(now), memory_.next_timer(now),
                      engines_.in_use() ? engines_.next_timer(now) : kNever});
    }
  }
  return now;
}

}  // namespace smemsim
