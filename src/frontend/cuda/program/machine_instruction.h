#pragma once

#include <cstdint>
#include <string_view>

#include "models/isa/step.h"

namespace smemsim::cuda {

/// An instruction of machine code, with the scheduling that the assembler has encoded in it (published: Jia
/// et al. 2018, Huerta et al. 2025).
struct MachineInstruction {
  std::string_view opcode{};  ///< with its modifiers, such as `IMAD.WIDE.U32`
  std::uint32_t pc = 0;
  Step step{};  ///< its pipe, stall count and scoreboards
};

}  // namespace smemsim::cuda
