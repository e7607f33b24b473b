#pragma once

#include <cstdint>

#include "models/logic/instruction.h"
#include "models/logic/parameters.h"

namespace smemsim {

/// The part of a request within which lanes can conflict: some consecutive lanes, and some words of each.
struct Phase {
  LaneMask lanes = 0;
  unsigned first_word = 0;
  unsigned end_word = 0;
};

/// How a request is cut into phases. A split access runs all its lane groups for one part before the next
/// part.
struct PhasePlan {
  unsigned group_lanes = kWarpSize;
  unsigned groups = 1;
  unsigned part_words = 1;
  unsigned parts = 1;
  /// 1 or 2 if the load merged because each lane shares its address with lane ^ that; else 0.
  unsigned merged_with = 0;

  unsigned phases() const { return groups * parts; }
  Phase phase(unsigned index) const {
    const unsigned first_word = (index >> std::countr_zero(groups)) * part_words;
    return {first_lanes(group_lanes) << ((index & (groups - 1)) * group_lanes), first_word,
            first_word + part_words};
  }
};

/// The bytes that one phase carries.
unsigned phase_bytes(const Parameters& parameters);

/// The active lanes whose partner, lane ^ `distance`, is active with another address.
LaneMask unpaired_lanes(const PerLane<Address>& address, LaneMask active, unsigned distance);

class PhasePlanner {
 public:
  explicit PhasePlanner(const Parameters& parameters);

  PhasePlan plan(const Instruction& instruction) const {
    return plan(instruction.op, instruction.address, instruction.active);
  }
  PhasePlan plan(const Operation& op, const PerLane<Address>& address, LaneMask active) const;
  /// Whether this operation's phases would double if its lanes paired up.
  bool may_merge(const Operation& op) const;

 private:
  unsigned part_bytes(const Operation& op) const;
  unsigned unmerged_lanes(const Operation& op) const;

  CrossbarParameters crossbar_;
  unsigned phase_bytes_;
};

}  // namespace smemsim
