#pragma once

#include <string>
#include <vector>

#include "src/advise/report/wording.h"

// The words on choices that are no edits, which the user has to make by hand.

namespace smemsim::advise {

/// What to change, where, and what the launch then needs.
std::vector<Step> snippet_steps(const Layout& layout, const Profile& profile);

/// Each source line or PC that accesses the region, with the call that led to it if it is inlined.
std::vector<std::string> places_of(const Region& region, const Profile& profile);

/// Why a region that keeps conflicts cannot take just any layout.
std::string limit_on(const Region& region);

}  // namespace smemsim::advise
