#include "models/kernel/stage.h"

namespace smemsim {

Stage::Stage(const sc_core::sc_module_name& name, Timebase& timebase, Probe* probe)
    : sc_module(name), timebase_(timebase), probe_(probe) {
  SC_METHOD(run_in_lock_step);
  sensitive << due_;
  dont_initialize();
}

void Stage::notify() { due_.notify(timebase_.until(alarm_)); }

void Stage::run_in_lock_step() {
  timebase_.guard([this] {
    const Cycle now = timebase_.now();
    if (take_alarm(now)) step(now);
  });
}

}  // namespace smemsim
