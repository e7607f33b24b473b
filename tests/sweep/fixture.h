#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/common/files.h"
#include "tests/common/program.h"

namespace smemsim::test {

using Words = std::vector<std::string>;

Words operator+(Words left, const Words& right);
Words lines_of(const std::string& text);
/// The cells below a heading, for a CSV without quotes in or before that column.
Words column_of(const std::string& csv, const std::string& heading);

/// A folder with a trace whose time follows its param ROUNDS, and whose conflicts follow STRIDE.
class SweepTest : public testing::Test {
 protected:
  static Outcome sweep(const Words& arguments, const std::string& standard_input = {});
  /// The CSV of a sweep that must succeed.
  static std::string csv_of(const Words& arguments);
  /// The message of a command that must be refused with no result.
  static std::string refusal_of(const Words& command);

  /// 400 points that take long enough together to be interrupted.
  Words long_sweep() const;
  /// Waits until `rows_` has been given this many points.
  bool await_saved(std::size_t points) const;
  /// Checks that `command`, with --resume, adds just what an interrupted `long_sweep` left out.
  void expect_to_resume(const Words& command) const;

  ScratchFolder folder_;
  std::string trace_ = folder_.write("a.trace",
                                     "param STRIDE = 1\nparam ROUNDS = 1\n"
                                     "for i in 0..ROUNDS\n  0 ld.b32 [4 * STRIDE * lane]\nend\n");
  std::string rows_ = folder_.path("rows.csv");
  std::string journal_ = rows_ + ".journal";
};

}  // namespace smemsim::test
