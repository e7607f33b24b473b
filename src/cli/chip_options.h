#pragma once

#include <vector>

#include "src/cli/command_line.h"
#include "src/config/config.h"

namespace smemsim::cli {

/// `--arch` and `--set`. With `several`, `--arch` takes a list or `all`.
void add_chip_options(CommandLine& line, bool several = false);

/// The one chip that the options describe.
Config read_chip(const CommandLine& line);
/// The chips in the order given, each with the `--set` options applied.
std::vector<Config> read_chips(const CommandLine& line);

}  // namespace smemsim::cli
