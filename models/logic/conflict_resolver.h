#pragma once

#include <cstdint>

#include "models/logic/bank_map.h"
#include "models/logic/instruction.h"
#include "models/logic/row_select.h"

namespace smemsim {

/// Which lanes can use one bank in the same pass.
enum class Sharing : std::uint8_t {
  kSameRow,        ///< all that want its open row: multicast loads and merged stores
  kOneWord,        ///< the readers of one broadcast word; any other bank serves a single lane
  kDistinctBytes,  ///< all that want its open row, but one for each address
  kOneLane,
  kEveryLane,  ///< not hardware: see CrossbarParameters::ignore_conflicts
};

/// For each word of a lane's access, a set of lanes.
using WordMasks = std::array<LaneMask, kMaxLaneWords>;
using Placements = std::array<Placement, kMaxLaneWords>;

constexpr LaneMask any_word(const WordMasks& masks) { return masks[0] | masks[1] | masks[2] | masks[3]; }
/// How many of the masks need a look: most accesses have one word.
constexpr unsigned word_count(const WordMasks& masks) {
  return (masks[1] | masks[2] | masks[3]) == 0 ? 1 : kMaxLaneWords;
}

/// Decides who goes in one pass. Lower lanes have priority, and some lane always goes.
class ConflictResolver {
 public:
  explicit ConflictResolver(const BankParameters& banks);

  /// Opens rows in `select` and returns the part of `pending` that they serve.
  WordMasks grant(const PerLane<Address>& address, const Placements& placements, const WordMasks& pending,
                  Sharing sharing, RowSelect& select) const;

 private:
  WordMasks grant_words(const Placements& placements, const WordMasks& pending, RowSelect& select) const;
  WordMasks grant_lanes(const PerLane<Address>& address, const Placements& placements,
                        const WordMasks& pending, Sharing sharing, RowSelect& select) const;

  unsigned banks_;
  BankAddressing addressing_;
};

}  // namespace smemsim
