#include "models/units/bank_array.h"

namespace smemsim {

BankArray::BankArray(const sc_core::sc_module_name& name, const Parameters& parameters, Timebase& timebase,
                     Probe* probe)
    : Stage(name, timebase, probe),
      storage_(parameters.banks, parameters.sm.shared_bytes),
      cycle_time_(parameters.banks.cycle_time) {}

void BankArray::step(Cycle now) {
  Wavefront* const wavefront = commands->peek(now);
  if (wavefront == nullptr) return;
  if (now < free_at_) return wake_at(free_at_);
  if (!responses->has_room(now)) return;

  storage_.access(*wavefront);
  if (probe() != nullptr) probe()->on_bank_access(now, *wavefront);
  free_at_ = now + cycle_time_;
  commands->pop(now);
  responses->send(wavefront, free_at_);
}

// Writes that still wait at the door are forwarded.
Word BankArray::latest(Row row, Column column) const {
  Word word = storage_.word(row, column);
  const Link<Wavefront>& waiting = *commands.operator->();
  for (std::size_t index = 0; index < waiting.size(); ++index) {
    const Wavefront& wavefront = waiting[index];
    if (wavefront.writes() && wavefront.select.row(storage_.map().bank_at(column)) == row) {
      word = merge_bytes(word, wavefront.write_data[column], wavefront.enables[column]);
    }
  }
  return word;
}

}  // namespace smemsim
