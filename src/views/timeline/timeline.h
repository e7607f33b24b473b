#pragma once

#include <memory>
#include <string>

#include "src/sim/view.h"

namespace smemsim {

/// Records the cycles `window` of a run at `path`, as Chrome trace events for Perfetto.
std::unique_ptr<View> make_timeline(const std::string& path, const Parameters& parameters,
                                    CycleWindow window);

}  // namespace smemsim
