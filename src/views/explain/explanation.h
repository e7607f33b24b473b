#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "src/frontend/common/definitions.h"
#include "src/views/explain/ink.h"
#include "src/views/explain/site_sampler.h"

namespace smemsim {

/// What one chip made of the input.
struct ChipAnswer {
  Config config;
  std::vector<SiteSample> samples{};
  std::uint64_t site_count = 0;  ///< that fit the question, sampled or not
  std::size_t kernels = 0;
  bool alone = false;                   ///< the input is a single access
  std::vector<std::string> left_out{};  ///< notes about shared-memory traffic that was not simulated
  std::string refusal{};                ///< why the chip cannot run the input; empty if it can
  KernelCode code{};
  std::vector<EngineSiteResult> engine_sites{};  ///< that fit the question
  std::size_t other_engine_sites = 0;
};

struct ExplanationStyle {
  Ink ink{};
  bool all_turns = false;
};

/// A picture and its reasons for each sample, and a comparison if there are several chips.
void write_explanation(std::ostream& out, const std::vector<ChipAnswer>& answers,
                       const ExplanationStyle& style, const Definitions& definitions = {});

}  // namespace smemsim
