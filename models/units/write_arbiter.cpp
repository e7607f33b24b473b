#include "models/units/write_arbiter.h"

namespace smemsim {

WriteArbiter::WriteArbiter(const sc_core::sc_module_name& name, const Parameters& parameters,
                           Timebase& timebase, Probe* probe)
    : Stage(name, timebase, probe), arbitration_(parameters.banks, parameters.write_arbiter.policy) {}

void WriteArbiter::step(Cycle now) {
  Wavefront* const wavefront = grants->peek(now);
  if (wavefront == nullptr || !commands->has_room(now)) return;

  if (wavefront->writes()) {
    arbitration_.arbitrate(*wavefront, *banks.operator->());
    if (probe() != nullptr) probe()->on_arbitrate(now, *wavefront);
  }
  grants->pop(now);
  commands->send(wavefront, now + 1);
}

}  // namespace smemsim
