#pragma once

#include <string_view>
#include <vector>

#include "models/banks/bank_command.h"
#include "models/crossbar/bank_map.h"
#include "models/isa/instruction.h"
#include "models/isa/word_masks.h"

// What the views of a wavefront share.

namespace smemsim {

constexpr std::string_view name_of(BankAction action) {
  return !writes(action) ? "read" : reads(action) ? "update" : "write";
}

/// Where one word of one lane's access lies in the banks.
struct Seat {
  unsigned lane = 0;
  unsigned word = 0;
  Address address = 0;
  unsigned bank = 0;
  Row row = 0;  ///< counted from the start of the block's memory
};

/// The seats of the words in `masks`, by lane.
std::vector<Seat> seats_of(const Instruction& instruction, const WordMasks& masks, const BankMap& map);

/// The sets of two or more of `lanes` whose addresses lie in the same aligned `bytes`, by their lowest lane.
std::vector<LaneMask> groups_within(unsigned bytes, const Instruction& instruction, LaneMask lanes);

}  // namespace smemsim
