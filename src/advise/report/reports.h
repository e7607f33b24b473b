#pragma once

#include <iosfwd>
#include <string>

#include "src/advise/advice.h"

namespace smemsim::advise {

/// `input` names what the advice is for.
void write_text(std::ostream& out, const Advice& advice, const std::string& input);
/// docs/advise.md explains the keys; none may be renamed or removed.
void write_json(std::ostream& out, const Advice& advice);
/// A page with each changed region's place in the banks, before and after.
void write_html(std::ostream& out, const Advice& advice, const std::string& input);

}  // namespace smemsim::advise
