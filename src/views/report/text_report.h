#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include "src/sim/result.h"

namespace smemsim {

/// The report for a person. `input` names what was run.
void write_text(std::ostream& out, const RunResult& run, std::string_view input);

// The words and figures that the report page shares.

/// Such as `queue full`.
std::string spoken(WarpState state);
/// The wavefronts of the average access, to three digits.
std::string wavefronts_each(const Counts& counts);
/// In pJ and in mm2, without the unit.
std::string energy_text(const RunResult& run);
std::string area_text(const RunResult& run);

/// As an item of a list, which is marked if it leaves out traffic.
void write_note(std::ostream& out, const Note& note);

}  // namespace smemsim
