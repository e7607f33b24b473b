#include "src/sim/result.h"

#include <tuple>

namespace smemsim {
namespace {

double per_cycle(std::uint64_t amount, Cycle cycles) {
  return cycles == 0 ? 0 : static_cast<double>(amount) / static_cast<double>(cycles);
}

}  // namespace

Counts& Counts::operator+=(const Counts& other) {
  instructions += other.instructions;
  wavefronts += other.wavefronts;
  bank_conflicts += other.bank_conflicts;
  store_collisions += other.store_collisions;
  return *this;
}

bool costlier(const Counts& left, const Counts& right) {
  return std::tie(left.bank_conflicts, left.wavefronts) > std::tie(right.bank_conflicts, right.wavefronts);
}

Totals& Totals::operator+=(const Totals& other) {
  Counts::operator+=(other);
  cycles += other.cycles;
  replays += other.replays;
  bytes += other.bytes;
  blocks += other.blocks;
  warp_cycles += other.warp_cycles;
  return *this;
}

double RunResult::bytes_per_cycle() const { return per_cycle(totals.bytes, totals.cycles); }

double RunResult::bank_utilization() const {
  return per_cycle(totals.wavefronts * bank_cycle_time, totals.cycles);
}

}  // namespace smemsim
