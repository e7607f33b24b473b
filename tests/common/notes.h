#pragma once

#include <gmock/gmock.h>

#include "src/frontend/common/kernel.h"

namespace smemsim::test {

/// Matches a note whose text holds these words.
inline auto is_note(const std::string& words, std::uint64_t count, bool leaves_out_traffic) {
  using testing::Field;
  return testing::AllOf(Field(&Note::text, testing::HasSubstr(words)), Field(&Note::count, count),
                        Field(&Note::leaves_out_traffic, leaves_out_traffic));
}

/// Matches a list of notes.
inline auto has_note(const std::string& words) {
  return testing::Contains(testing::Field(&Note::text, testing::HasSubstr(words)));
}

}  // namespace smemsim::test
