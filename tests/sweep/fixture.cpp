#include "tests/sweep/fixture.h"

#include <algorithm>

#include "src/support/text.h"
#include "tests/sweep/background.h"

namespace smemsim::test {
namespace {

constexpr std::size_t kLongSweepPoints = 400;

}  // namespace

Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Words lines_of(const std::string& text) {
  Words lines = split(text, '\n');
  lines.pop_back();
  return lines;
}

Words column_of(const std::string& csv, const std::string& heading) {
  const Words lines = lines_of(csv);
  const Words headings = split(lines.at(0), ',');
  const std::size_t column = std::ranges::find(headings, heading) - headings.begin();
  Words cells;
  for (std::size_t row = 1; row < lines.size(); ++row) cells.push_back(split(lines[row], ',').at(column));
  return cells;
}

Outcome SweepTest::sweep(const Words& arguments, const std::string& standard_input) {
  return run_smemsim(Words{"sweep"} + arguments, standard_input);
}

std::string SweepTest::csv_of(const Words& arguments) {
  const Outcome outcome = sweep(arguments + Words{"--format", "csv"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

std::string SweepTest::refusal_of(const Words& command) {
  const Outcome outcome = run_smemsim(command);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
  return outcome.err;
}

Words SweepTest::long_sweep() const {
  return {trace_, "--arch", "ada", "--set", "banks.count=8..107", "-D", "STRIDE=1..4", "-D", "ROUNDS=2000"};
}

bool SweepTest::await_saved(std::size_t points) const {
  return eventually(
      [&] { return std::filesystem::exists(rows_) && lines_of(read_file(rows_)).size() > points; });
}

void SweepTest::expect_to_resume(const Words& command) const {
  const Words before = lines_of(read_file(journal_));
  ASSERT_LT(before.size(), 1 + kLongSweepPoints) << "the sweep ended before it could be interrupted";

  const Outcome resumed = run_program(command + Words{"--resume"});
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(read_file(rows_), csv_of(long_sweep()));
  Words after = lines_of(read_file(journal_));
  // A worker may die of the same signal just before its parent, which then notes a crash.
  const auto crashes = std::ranges::count_if(
      before, [](const std::string& line) { return line.find("crashed") != line.npos; });
  EXPECT_EQ(after.size(), 1 + kLongSweepPoints + crashes);
  after.resize(before.size());
  EXPECT_EQ(after, before);
  EXPECT_THAT(resumed.err,
              testing::HasSubstr("resuming with " + std::to_string(before.size() - 1 - crashes) + " of"));
}

}  // namespace smemsim::test
