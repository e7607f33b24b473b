#pragma once

#include <string>
#include <utility>
#include <vector>

#include "src/advise/advice.h"

// The words that the text report and the page share.

namespace smemsim::advise {

/// An array's name, or a range of addresses.
std::string name_of(const Region& region);

/// The kernel's name, or else its position in the input, from 1.
std::string name_of(const Profile& profile);

/// Such as `pad tile, swizzle b`.
std::string summary_of(const Choice& choice);

/// What was found, in a few sentences. `board` is that of the estimates.
std::vector<std::string> findings_of(const KernelAdvice& advice, const std::string& board);

/// The estimated time of the launch under a choice, and how many times as fast that is. Empty without an
/// estimate.
std::pair<std::string, std::string> launch_cells(const KernelAdvice& advice, const Choice& choice);

/// What opens the advice on a launch file with several kernels; for other inputs it is empty.
struct Ranking {
  std::string opening{};
  std::vector<std::vector<std::string>> rows{};  ///< the headings first
};

Ranking ranking_of(const Advice& advice);

/// One thing to do, and the code for it, each piece with what it is.
struct Step {
  std::string action;
  std::vector<std::pair<std::string, std::string>> code{};
  std::string diff{};  ///< of an edit, without unchanged lines
};

std::vector<Step> steps_of(const Choice& choice, const Profile& profile, const BankParameters& banks);

}  // namespace smemsim::advise
