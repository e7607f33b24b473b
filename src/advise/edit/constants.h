#pragma once

#include <span>

#include "src/advise/edit/terms.h"

namespace smemsim::advise {

/// A place in the source that states the length of a row, and what must be added there.
struct Pitch {
  enum class Role : std::uint8_t { kExtent, kFactor, kArgument };

  TokenRange text{};
  Role role = Role::kExtent;
  std::int64_t change = 0;
};

/// The constants and macros that set these pitches and nothing else, and how to change them. `sizes` are the
/// places that may follow a pitch.
Terms::Changes constants_for(const SourceCode& code, std::span<const Pitch> pitches,
                             std::span<const TokenRange> sizes);

/// The new text of such a constant.
std::optional<std::string> changed_constant(const SourceCode& code, const Definition& constant,
                                            std::int64_t by);

}  // namespace smemsim::advise
