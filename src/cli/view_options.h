#pragma once

#include <memory>
#include <vector>

#include "src/cli/command_line.h"
#include "src/sim/view.h"

namespace smemsim::cli {

/// `--wave`, `--timeline`, `--html`, `--from` and `--to`.
void add_view_options(CommandLine& line);

/// The files that those options ask for. A path that cannot be written is refused on construction.
class Views {
 public:
  Views(const CommandLine& line, const Config& config, const std::string& input);

  std::vector<Observer*> observers() const;
  /// Puts the files in place.
  void write(const RunResult& run);

 private:
  CycleWindow window_;
  std::vector<std::unique_ptr<View>> views_;
};

}  // namespace smemsim::cli
