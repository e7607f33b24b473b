#pragma once

#include "src/config/config.h"
#include "src/sim/result.h"

namespace smemsim {

/// Adds what a reader must know to take this run's figures rightly.
void add_run_notes(const Config& config, RunResult& run);

}  // namespace smemsim
