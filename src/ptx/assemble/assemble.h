#pragma once

#include "src/ptx/program/program.h"

namespace smemsim::ptx {

/// Changes a program's shared accesses as ptxas does: it unrolls loops, drops and forwards accesses, joins
/// neighbours into wider ones and combines the lanes of atomics. The program computes what it did before.
void assemble(Program& program);

}  // namespace smemsim::ptx
