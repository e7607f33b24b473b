#pragma once

#include <string>

#include "src/frontend/open_input.h"

namespace smemsim {

/// The ways in which a job opens its input.
struct InputReadings {
  InputOpener as_chosen;
  /// For an estimate: all blocks, whatever `--blocks` picks. Empty for a pipe of which no estimate was asked.
  InputOpener whole_launches{};
};

InputReadings readings_of(const std::string& path, const InputOptions& options, bool several_times,
                          bool estimate_is_asked);

}  // namespace smemsim
