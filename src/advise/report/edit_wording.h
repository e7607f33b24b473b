#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "src/advise/edit/edits.h"
#include "src/advise/report/wording.h"

// The words on edits of CUDA source.

namespace smemsim::advise {

/// What to do with the kernel: `patch`, `snippet`, `leave` or `none`.
std::string_view answer_of(const KernelAdvice& advice);

/// What stands in place of the verdict if the kernel is best left alone, or if no edit has stood its trial.
/// Else empty.
std::string verdict_on_edits(const KernelAdvice& advice);

/// What was proven of the edits and what was not, and why there are none for some arrays.
std::vector<std::string> findings_on_edits(const KernelAdvice& advice);

/// What goes with an edit besides its diff.
std::vector<Step> steps_of(const Edit& edit);

/// A line for each edit that was dropped.
std::vector<std::string> dropped_edits(const KernelAdvice& advice);

/// The patch after some lines that say what it is for, which `patch` passes over.
std::string text_of(const Patch& patch, const Advice& advice);

}  // namespace smemsim::advise
