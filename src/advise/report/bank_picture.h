#pragma once

#include <optional>
#include <vector>

#include "src/advise/advice.h"

namespace smemsim::advise {

/// Some rows of the banks, around one phase of one access.
struct BankPicture {
  struct Cell {
    Address offset = 0;  ///< where the word was before any change, from the start of the region
    unsigned old_bank = 0;
    LaneMask lanes = 0;  ///< those of the phase that touch it
  };
  struct Line {
    Row row = 0;
    std::vector<std::optional<Cell>> cells{};  ///< one for each word; empty where nothing of the region lies
  };

  unsigned words_per_bank = 1;
  std::vector<Line> lines{};
  std::uint32_t wavefronts = 0;  ///< of the whole access
};

/// The access that loses most to conflicts in a region, and where it falls before and after.
struct Comparison {
  Operation op{};
  Location where{};
  LaneMask lanes = 0;  ///< of the phase that is drawn
  BankPicture before{};
  BankPicture after{};
};

Comparison compare(const Parameters& chip, const Profile& profile, const Choice& choice,
                   const PlacedRegion& placed);

}  // namespace smemsim::advise
