#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "models/crossbar/transit.h"

namespace smemsim {

/// A wavefront, with the write arbiter's verdict on it.
struct SettledWavefront : Wavefront {
  LaneMask dropped = 0;  ///< granted lanes whose value lost to another lane's
  unsigned cycles = 1;   ///< for which it held the banks
};

/// One access as it went through the simulation. Pictures and explanations are made from this alone.
struct AccessRecord {
  AccessId id = kNoAccess;
  WarpId issuer{};
  Instruction instruction{};
  PhasePlan plan{};
  AccessCost cost{};
  LaneMask racing = 0;
  std::uint32_t replays = 0;
  Cycle issue_cycle = 0;
  Cycle latency = 0;
  std::vector<SettledWavefront> wavefronts{};
};

/// Collects the wavefronts of the accesses in flight.
class AccessRecorder {
 public:
  /// Call as each wavefront reaches the banks.
  void add(const Transit& transit);
  /// Call as the access completes.
  AccessRecord record_of(const Request& request) const;
  /// Call between kernels.
  void clear() { in_flight_.clear(); }

 private:
  /// The model recycles its requests, so this stays small.
  std::unordered_map<const Request*, std::vector<SettledWavefront>> in_flight_;
};

/// The consecutive wavefronts of one phase.
struct Section {
  unsigned turn = 0;  ///< of a retry loop, from 1; 0 where there is none
  std::string title;
  std::span<const SettledWavefront> wavefronts;
};

/// They point into `access`.
std::vector<Section> sections_of(const AccessRecord& access);

/// `takes 4 wavefronts in 2 phases, with 2 bank conflicts`
std::string cost_in_words(const AccessRecord& access);

}  // namespace smemsim
