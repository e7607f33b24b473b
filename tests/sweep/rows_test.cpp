#include <fmt/format.h>

#include "tests/sweep/fixture.h"

namespace smemsim::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;
using SweepRows = SweepTest;

TEST_F(SweepRows, ComeInGridOrderAndEqualSingleRuns) {
  const Words rows = lines_of(csv_of({"traces/transpose.trace", "traces/matmul.trace", "--arch", "fermi,ada",
                                      "--set", "banks.count=16,33", "-D", "PAD=0..1"}));
  auto row = rows.begin();
  for (const std::string input : {"traces/transpose.trace", "traces/matmul.trace"}) {
    for (const std::string arch : {"fermi", "ada"}) {
      for (const std::string banks : {"16", "33"}) {
        for (const std::string pad : {"0", "1"}) {
          const Words single =
              lines_of(run_smemsim({"run", input, "--arch", arch, "--set", "banks.count=" + banks, "-D",
                                    "PAD=" + pad, "--format", "csv"})
                           .out);
          // A run's row starts with its chip and ends with its changes, for which a sweep has its axes.
          const auto figures = [](const std::string& line) {
            return line.substr(line.find(','), line.rfind(',') - line.find(','));
          };
          ASSERT_NE(++row, rows.end());
          EXPECT_EQ(rows.front(), "input,arch,banks.count,PAD" + figures(single.at(0)) + ",status,error");
          EXPECT_EQ(*row, fmt::format("{},{},{},{}{},ok,", input, arch, banks, pad, figures(single.at(1))));
        }
      }
    }
  }
  EXPECT_EQ(++row, rows.end());
}

TEST_F(SweepRows, DoNotDependOnWorkersOrOnWhetherInputsStayParsed) {
  const Words spec{"traces/ldmatrix.trace", "traces/histogram.trace", trace_, "--arch", "all", "-D",
                   "STRIDE=-1..2"};
  const std::string alone = csv_of(spec + Words{"-j", "1"});
  EXPECT_EQ(csv_of(spec + Words{"-j", "7"}), alone);
  EXPECT_EQ(csv_of(spec + Words{"-j", "2", "--input-memory", "0"}), alone);
}

TEST_F(SweepRows, APointThatCannotRunSaysWhyAndTheRestGoOn) {
  const Outcome outcome = sweep({"traces/ldmatrix.trace", "--arch", "fermi,ada", "--set",
                                 "banks.interleave_bytes=4,8", "--format", "csv"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(column_of(outcome.out, "status"), ElementsAre("refused", "refused", "ok", "refused"));
  EXPECT_THAT(column_of(outcome.out, "cycles"), ElementsAre("", "", testing::Ne(""), ""));
  EXPECT_THAT(lines_of(outcome.out).at(1), ContainsRegex("ldmatrix.trace:[0-9]+: ldmatrix.x4 .* fermi"));
  EXPECT_THAT(lines_of(outcome.out).at(4), HasSubstr("exceeds banks.width_bytes"));
  EXPECT_EQ(outcome.err, "4 points: 1 ran, 3 refused\n");
}

TEST_F(SweepRows, ABrokenInputOrNoResultAtAllIsBadInput) {
  const std::string broken = folder_.write("broken.trace", "0 ld.b32 [0]\n0 ld.b33 [0]\n");
  const Outcome outcome = sweep({broken, trace_, "--arch", "fermi,ada", "--format", "csv"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(column_of(outcome.out, "status"), ElementsAre("bad-input", "bad-input", "ok", "ok"));
  EXPECT_THAT(lines_of(outcome.err).back(), StartsWith(broken + ":2: "));

  EXPECT_EQ(sweep({"traces/ldmatrix.trace", "--arch", "tesla,fermi"}).status, 2);
  EXPECT_THAT(column_of(csv_of({"traces/histogram.trace", "--arch", "ada", "-D", "BINS=0,1"}), "status"),
              ElementsAre("refused", "ok"));
}

TEST_F(SweepRows, UsersTextStaysTextAndNumbersStayNumbers) {
  folder_.write("=a,\"b\".trace", "param cycles = 0\n0 ld.b32 [0]\n");
  const Words command{"env",    "-C",  folder_.path(), program_path(),   "sweep",   "=a,\"b\".trace",
                      "--arch", "ada", "-D",           "cycles=-1,-1+1", "--format"};
  EXPECT_THAT(
      lines_of(run_program(command + Words{"csv"}).out),
      ElementsAre(StartsWith("input,arch,define.cycles,"), StartsWith(R"("'=a,""b"".trace",ada,-1,1,)"),
                  StartsWith(R"("'=a,""b"".trace",ada,'-1+1,1,)")));
  EXPECT_THAT(
      lines_of(run_program(command + Words{"jsonl"}).out),
      ElementsAre(
          StartsWith(R"({"input": "=a,\"b\".trace", "arch": "ada", "define.cycles": -1, "instructions": 1,)"),
          EndsWith(R"("status": "ok", "error": null})")));
}

TEST_F(SweepRows, TwoChipsOfOneNameGoByTheirPaths) {
  const std::string copy = folder_.write("ada.toml", "base = \"tesla\"\n");
  EXPECT_THAT(column_of(csv_of({trace_, "--arch", "ada," + copy + ",FERMI"}), "arch"),
              ElementsAre("ada", copy, "fermi"));
}

TEST_F(SweepRows, ThePathOfAConfigMayHoldCommas) {
  const std::string chip = folder_.write("x,y, z.toml", "base = \"ada\"\nname = \"mine\"\n");
  EXPECT_THAT(column_of(csv_of({trace_, "--arch", "tesla," + chip + ",fermi"}), "arch"),
              ElementsAre("tesla", "mine", "fermi"));
  const std::string file = folder_.write("sweep.toml", "arch = \"x,y, z.toml, ada\"\n");
  EXPECT_THAT(column_of(csv_of({trace_, file}), "arch"), ElementsAre("mine", "ada"));
  EXPECT_EQ(run_smemsim({"explain", trace_, "--arch", chip}).status, 0);
}

/// The rows of a table, below the sweep's heading and its own.
Words table_rows(const Outcome& outcome) {
  const Words lines = lines_of(outcome.out);
  const auto first = std::ranges::find(lines, "") + 2;
  return {first, std::find(first, lines.end(), "")};
}

TEST_F(SweepRows, TheTableComparesWithTheFirstRowThatRan) {
  const Words spec{trace_, "--arch", "ada", "-D", "ROUNDS=1000", "-D", "STRIDE=-1,32,8,16"};
  const Outcome outcome = sweep(spec);
  EXPECT_THAT(table_rows(outcome),
              ElementsAre(ContainsRegex("^-1 +- .* -  refused: "), EndsWith(" 1.00  baseline"),
                          ContainsRegex(" (3\\.9.|4\\.00)  best$"), ContainsRegex(" (1\\.9.|2\\.00)$")));
  EXPECT_THAT(outcome.out, HasSubstr("4 points: 3 ran, 1 refused."));
}

TEST_F(SweepRows, ARowThatLeavesOutTrafficSaysSoAndIsNeverBest) {
  const std::string partial =
      folder_.write("partial.trace", "note \"copies were skipped\" incomplete=1\n" + read_file(trace_));
  const Words spec{trace_, partial, "--arch", "ada", "-D", "STRIDE=32,1"};
  const Outcome rows = sweep(spec + Words{"--format", "csv", "--output", rows_});
  EXPECT_THAT(column_of(rows.out, "complete"), ElementsAre("true", "true", "false", "false"));
  EXPECT_THAT(column_of(rows.out, "error").back(), HasSubstr("copies were skipped"));
  EXPECT_THAT(rows.err, HasSubstr("4 ran (2 incomplete"));
  const Outcome table = run_smemsim({"join", rows_, "--no-summary"});
  EXPECT_THAT(table_rows(table), ElementsAre(EndsWith(" baseline"), EndsWith(" best"),
                                             EndsWith(" baseline, incomplete"), EndsWith("  incomplete")));
  EXPECT_THAT(table.out, HasSubstr("copies were skipped"));
}

TEST_F(SweepRows, AChosenBaselineHoldsForEachValueOfTheOtherAxes) {
  const Outcome outcome = sweep(
      {trace_, "--arch", "ada", "-D", "ROUNDS=1000,2000", "-D", "STRIDE=32,16", "--baseline", "STRIDE=16"});
  EXPECT_THAT(table_rows(outcome), ElementsAre(EndsWith(" 0.50"), EndsWith(" 1.00  baseline, best"),
                                               EndsWith(" 0.50"), EndsWith(" 1.00  baseline, best")));
  EXPECT_THAT(outcome.out, HasSubstr("against STRIDE=16, for each ROUNDS."));
}

}  // namespace
}  // namespace smemsim::test
