#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace smemsim::test {

/// Skips its tests, visibly, where Chromium is not on PATH.
class BrowserTest : public testing::Test {
 protected:
  void SetUp() override;
};

struct Visit {
  std::string result;                ///< what the test's script returned, as a string
  std::string dom;                   ///< the document afterwards, with the page's scripts and data in it
  std::vector<std::string> console;  ///< every message, uncaught error and refusal by the page's policy
};

/// Loads a page in headless Chromium, then runs `script`, the body of a JavaScript function.
Visit visit(const std::string& page, const std::string& script = "return document.body.innerText;");

}  // namespace smemsim::test
