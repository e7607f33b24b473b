#pragma once

#include "src/config/config.h"
#include "src/sim/result.h"

namespace smemsim {

/// Whose value stays when stores collide, in words.
std::string_view winner_under(WritePolicy policy);

/// Adds what a reader must know to take this run's figures rightly.
void add_run_notes(const Config& config, RunResult& run);

}  // namespace smemsim
