#pragma once

#include "src/ptx/program/program.h"

namespace smemsim::ptx {

/// Turns a kernel of `module`, and all that it uses, into statements in arranged blocks.
Program decode(const Module& module, const Routine& kernel);

}  // namespace smemsim::ptx
