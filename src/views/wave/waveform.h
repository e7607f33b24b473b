#pragma once

#include <memory>
#include <string>

#include "src/sim/view.h"

namespace smemsim {

/// Records the cycles `window` of a run as a VCD file at `path`, with a GTKWave save file beside it.
std::unique_ptr<View> make_waveform(const std::string& path, const Parameters& parameters,
                                    const Changes& changes, CycleWindow window);

}  // namespace smemsim
