#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/support/output_file.h"
#include "src/views/wave/signal.h"

namespace smemsim::wave {

/// What GTKWave shows when it opens.
struct FirstScreen {
  struct Group {
    std::string title;
    std::vector<std::string> signals;  ///< as `SCOPE.NAME`
  };

  CycleWindow recorded{};
  std::vector<std::string> captions{};  ///< short, since they share their column with the signals' names
  // The access to follow. Without one, the scopes' groups are open instead.
  std::optional<CycleWindow> access{};
  Cycle cursor = 0;
  std::vector<Group> groups{};
};

/// Writes GTKWave's save file: the first screen, and then a group for each scope. Signals that were never
/// driven are left out.
void write_gtkw(OutputFile& file, const std::string& vcd_path, std::span<Bundle* const> bundles,
                const FirstScreen& screen);

}  // namespace smemsim::wave
