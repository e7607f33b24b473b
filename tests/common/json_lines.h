#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "src/support/text_source.h"
#include "tests/common/files.h"

namespace smemsim::test {

/// The records of a file, one a line: all, or one in `every`. A relative path starts at the checkout.
inline std::vector<nlohmann::json> json_lines(const std::string& path, std::size_t every = 1) {
  TextSource source(source_path(path));
  std::vector<nlohmann::json> records;
  for (std::string_view line; source.next_line(line);) {
    if ((source.line_number() - 1) % every == 0) records.push_back(nlohmann::json::parse(line));
  }
  EXPECT_FALSE(records.empty()) << path;
  return records;
}

}  // namespace smemsim::test
