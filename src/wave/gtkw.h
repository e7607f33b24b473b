#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "src/wave/signal.h"

namespace smemsim::wave {

/// Writes GTKWave's save file for the VCD file `vcd_name` beside it, which starts at cycle `start`:
/// a group for each scope and bundle, without the signals that were never driven.
void write_gtkw(std::ostream& out, const std::string& vcd_name, Cycle start, std::span<Bundle* const> bundles);

}  // namespace smemsim::wave
