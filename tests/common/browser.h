#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace smemsim::test {

/// Skips its tests, visibly, where Chromium or Firefox is not on PATH. A process starts each browser once, so
/// CTest runs the suites with `Page` in their names together.
class BrowserTest : public testing::Test {
 protected:
  void SetUp() override;
};

struct Screen {
  int width = 0;
  int height = 0;
  bool is_dark = false;
};
inline constexpr Screen kLaptop{1280, 720, false};
inline constexpr Screen kPhone{390, 844, false};
inline constexpr Screen kDarkLaptop{1280, 720, true};

struct Visit {
  std::string result;                ///< what the test's script returned, as a string
  std::vector<std::string> console;  ///< every message, uncaught error and refusal by the page's policy
};

/// Loads a page in headless Chromium and Firefox on each screen, and runs `script`, the body of an async
/// JavaScript function that can use the helpers of browser_probe.js. The test fails unless all give one
/// result.
Visit visit(const std::string& page, const std::string& script,
            const std::vector<Screen>& screens = {kLaptop, kPhone});

}  // namespace smemsim::test
