#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "src/support/text.h"
#include "src/views/explain/explanation.h"
#include "src/views/explain/site_sampler.h"
#include "src/views/explain/wording.h"
#include "tests/common/files.h"
#include "tests/common/program.h"
#include "tests/common/simulation.h"

namespace smemsim::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

std::string explain(const std::string& arch, const std::string& subject, Words options = {}) {
  options.insert(options.begin(), {"explain", "--arch", arch, subject});
  const Outcome outcome = run_smemsim(options);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

/// On one line, so that a test does not depend on where sentences wrap.
std::string prose(const std::string& arch, const std::string& subject, const Words& options = {}) {
  std::string joined;
  for (const std::string& line : split(explain(arch, subject, options), '\n')) joined += line + ' ';
  return joined;
}

TEST(Wording, ShortensRunsAndProgressions) {
  EXPECT_EQ(lanes_in_words(0x4), "lane 2");
  EXPECT_EQ(lanes_in_words(0x3), "lanes 0 and 1");
  EXPECT_EQ(lanes_in_words(0x800010FF), "lanes 0-7, 12 and 31");
  EXPECT_EQ(lanes_in_words(0x11111111), "lanes 0, 4, ..., 28");
}

TEST(Explain, DrawsEachLaneUnderItsBankInItsWavefront) {
  EXPECT_THAT(explain("tesla", "ld.b32 [4 * (lane & ~7)] if lane < 16"),
              HasSubstr("bank  0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15\n"
                        "  1   0  .  .  .  .  .  .  .  8  .  .  .  .  .  .  .\n"
                        "      :\n"
                        "      7\n"
                        "  2!  .  .  .  .  .  .  .  .  9  .  .  .  .  .  .  .\n"
                        "                              :\n"
                        "                             15\n"));
  EXPECT_THAT(explain("ada", "st.b32 [4] if lane < 2", {"--set", "banks.count=8"}),
              HasSubstr("  1   .  0  .  .  .  .  .  .\nlost  .  1  .  .  .  .  .  .\n"));
}

TEST(Explain, NamesTheLanesThatCollideAndWhy) {
  EXPECT_THAT(prose("hopper", "ld.b32 [8 * lane]"),
              AllOf(HasSubstr("takes 2 wavefronts in 1 phase, with 1 bank conflict"),
                    HasSubstr("Lanes 0 and 16 collide on bank 0: they want rows 0 and 1"),
                    HasSubstr("lanes 1 and 17 on bank 2"), HasSubstr("12 more groups")));
  EXPECT_THAT(prose("tesla", "ld.b32 [4 * (lane & ~7)]"),
              HasSubstr("Lanes 8-15 collide on bank 8: they want the same word"));
  EXPECT_THAT(
      prose("ada", "ld.b32 [4 * lane + (lane == 2 ? 128 : 0)]", {"--set", "banks.addressing=single-row"}),
      AllOf(HasSubstr("holds up lane 2 at an idle bank"), HasSubstr("single-row is your choice")));
  EXPECT_THAT(prose("hopper", "ldmatrix.x2 [128 * lane]"), HasSubstr("Lanes 0-7 collide on banks 0-3"));
}

TEST(Explain, SaysWhyAWideLoadDidOrDidNotMerge) {
  EXPECT_THAT(prose("hopper", "ld.b128 [16 * (lane & ~2)]"),
              HasSubstr("merges: each lane's partner, lane^2,"));
  EXPECT_THAT(prose("hopper", "ld.b64 [lane == 5 ? 8 : 0]"),
              HasSubstr("lanes 4 and 5 differ, and so do lanes 5 and 7"));
  EXPECT_THAT(prose("ada", "ld.b128 [16 * lane]"), HasSubstr("never conflict, not even lanes 0 and 8"));
  EXPECT_THAT(prose("tesla", "ld.b64 [8 * lane]"),
              AllOf(HasSubstr("split into 2 parts"), HasSubstr("Phase 4, lanes 16-31, bytes 4-7 of each")));
}

TEST(Explain, TellsKeplersModesApart) {
  EXPECT_THAT(prose("kepler", "ld.b32 [8 * lane]"),
              HasSubstr("Lanes 0 and 16 use different words of bank 0 at once"));
  EXPECT_THAT(prose("kepler-8b", "ld.b32 [4 * lane]"),
              HasSubstr("Lanes 0 and 1 use different words of bank 0 at once"));
}

TEST(Explain, GivesTheWeakestEvidenceForTheBanks) {
  EXPECT_THAT(prose("hopper", "ld.b32 [0]", {"--set", "banks.width_bytes=8"}),
              HasSubstr("in row a / 256. [banks.width_bytes = 8 is your choice]"));
}

TEST(Explain, NamesTheWinnerThatALoadThenFinds) {
  const std::string store = "st.b32 [0] data=lane == 0 ? 0 : 100 + lane";
  for (const std::string arch : {"tesla", "hopper"}) {
    for (const std::string policy : {"lowest-lane", "highest-lane", "changed-value", "serialize"}) {
      const std::string setting = "write_arbiter.policy=" + policy;
      const ListedResult run = run_text(chip(arch, {setting}), "0 " + store + "\n0 ld.b32 [0]\n");
      const Word left = run.accesses->back().values[0][0];
      EXPECT_THAT(prose(arch, store, {"--set", setting}),
                  HasSubstr(fmt::format("Lane {} wins and leaves {}:", left % 100, left)));
    }
  }
  EXPECT_THAT(prose("tesla,hopper", store), AllOf(HasSubstr("lowest-lane is assumed on tesla"),
                                                  HasSubstr("lowest-lane is measured on hopper")));
  EXPECT_THAT(prose("hopper", "st.b32 [0] data=7"), HasSubstr("does not matter which wins"));
  EXPECT_THAT(prose("hopper", "st.b8 [lane]"), HasSubstr("Lanes 0-3 write different bytes of one word"));
}

TEST(Explain, CoversAtomicsAndCopies) {
  EXPECT_THAT(prose("hopper", "atom.add.u32 [0]"),
              HasSubstr("an atomic serves one lane of a bank at a time"));
  EXPECT_THAT(prose("hopper", "atom.cas.b32 [4 * lane]"),
              HasSubstr("takes 2 wavefronts, which is not a conflict"));
  EXPECT_THAT(prose("hopper", "red.add1.u32 [0]"), HasSubstr("Lanes 0-31 add 1 to the same word"));
  EXPECT_THAT(prose("hopper", "cp.async.b32 [0]"), HasSubstr("a copy does not merge lanes"));
  const std::string loop = "atom.add.u32 [4 * (lane % 8)]";
  EXPECT_THAT(prose("fermi", loop),
              AllOf(HasSubstr("in 4 turns of a retry loop"), HasSubstr("Not drawn: 2 more turns")));
  EXPECT_THAT(prose("fermi", loop, {"--all-turns"}), HasSubstr("Turn 4, write back, lanes 24-31"));
}

TEST(Explain, FitsAHundredColumnsOfPlainTextOnAnyChip) {
  for (const std::string banks : {"8", "32", "33", "64", "128"}) {
    for (const std::string access :
         {"ld.b128 [16 * lane]", "st.b64 [8 * (lane * lane % 37)]", "atom.max.u32 [256 * lane]"}) {
      for (const std::string& line : split(explain("all", access, {"--set", "banks.count=" + banks}), '\n')) {
        ASSERT_LE(line.size(), 100) << line;
        ASSERT_EQ(line, printable(line));
      }
    }
  }
  EXPECT_THAT(explain("ada", "ld.b32 [0]", {"--color", "always"}), HasSubstr("\x1b["));
}

TEST(Explain, GoesOnPastAChipThatLacksTheOperation) {
  EXPECT_THAT(prose("pascal,ampere", "ldmatrix.x1 [16 * lane]"),
              AllOf(HasSubstr("ldmatrix.x1 is not supported on pascal"),
                    HasSubstr("ampere: ldmatrix.x1 takes 1 wavefront")));
  EXPECT_EQ(run_smemsim({"explain", "--arch", "pascal", "ldmatrix.x1 [16 * lane]"}).status, 2);
}

TEST(Explain, ChoosesASiteOfATrace) {
  const std::string trace = "traces/transpose.trace";
  EXPECT_THAT(prose("ada", trace),
              AllOf(HasSubstr("read_columns: 32 accesses"), Not(HasSubstr("write_rows"))));
  EXPECT_THAT(prose("ada", trace, {"--site", "write_rows"}), HasSubstr("st.b32 takes 1 wavefront"));
  EXPECT_THAT(prose("ada", trace, {"--warp", "3"}), HasSubstr("Lanes 0-31 collide on bank 3:"));
  EXPECT_THAT(run_smemsim({"explain", "-", "--arch", "fermi,ada", "--site", "2"},
                          "0 ld.b32 [128 * lane]\n0 st.b8 [lane]\n")
                  .out,
              AllOf(HasSubstr("fermi: st.b8"), HasSubstr("ada: st.b8")));
}

TEST(Explain, ShowsSeveralSitesInTheOrderOfTheInput) {
  const std::string trace = "traces/lecture.trace";
  EXPECT_THAT(
      prose("all", trace, {"--site", "all"}),
      AllOf(ContainsRegex("stride_2: .*byte_array: .*column: .*fermi: "), Not(HasSubstr("cannot run")),
            ContainsRegex("blackwell-gb20x +3 +2 +1 +stride_2 tesla +4 +8 +6 +byte_array")));
  EXPECT_THAT(prose("ada", trace, {"--site", "column, 3"}),
              AllOf(ContainsRegex("stride_2: .*column: "), Not(HasSubstr("byte_array"))));
  EXPECT_THAT(prose("ada", "ld.b32 [0] label=\"a,b\"", {"--site", "a,b"}), HasSubstr("takes 1 wavefront"));
}

TEST(Explain, TakesSeveralAccessesOrOneInPieces) {
  EXPECT_THAT(prose("ada", "ld.b8 [lane]", {"1 ld.b32 [8 * lane]"}),
              ContainsRegex("ld.b8 takes 1 wavefront.*ld.b32 takes 2 wavefronts"));
  EXPECT_THAT(prose("ada", "st.b32 [128 * lane]", {"if lane < 3"}), HasSubstr("takes 3 wavefronts"));
  EXPECT_THAT(prose("ada", "st.b32 [0]", {"data=100 + lane"}), HasSubstr("wins and leaves 1"));
  EXPECT_THAT(prose("ada", "ld.b32 [0]", Words(19, "ld.b32 [0]")), HasSubstr("4 other sites are not shown"));
}

TEST(Explain, TakesDeclarationsBeforeAnAccess) {
  EXPECT_THAT(prose("ada", "shared float tile[32][32]", {"ld.b32 tile[lane][0]"}),
              HasSubstr("takes 32 wavefronts"));
  EXPECT_THAT(prose("ada", "block 16 16",
                    {"param PAD = 0", "__shared__ float tile[16][16 + PAD];",
                     "all ld.b32 tile[threadIdx.x][threadIdx.y]", "-DPAD=2"}),
              HasSubstr("takes 1 wavefront"));
}

TEST(Explain, RefusesWhatItCannotExplain) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{}, "give an access"},
      {{"ld.b32 [4 * lame]"}, "did you mean 'lane'"},
      {{"ld.b32", "[2]"}, "misaligned"},
      {{"0 bar"}, "no access with an active lane"},
      {{"ld.b32 [0]", "ld.b32 [2]"}, "access:2: "},
      {{"traces/lecture.trace", "--site", "column,bytes"}, "no access fits --site 'bytes'"},
      {{"--wave", "x.vcd"}, "unknown option '--wave'; --help lists them"},
      {{"--colour", "never"}, "did you mean '--color'?"},
      {{"absent.trace"}, "absent.trace"},
      {{"my missing.trace"}, "my missing.trace: "},
      {{"2 runs [old]/all ld.b32.trace"}, "2 runs [old]/all ld.b32.trace: "},
      {{"my missing trace"}, "my missing trace: "},
      {{"lod.b32 [4 * lane]"}, "access:1: "},
      {{"ld.b32 lane"}, "access:1: "},
      {{"traces/transpose.trace", "--site", "columns"}, "the costliest sites are read_columns, write_rows"}};
  for (auto [arguments, message] : cases) {
    arguments.insert(arguments.begin(), {"explain", "--arch", "tesla,ada"});
    const Outcome outcome = run_smemsim(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(Explain, TakesAConfigWithACommaInItsPath) {
  const ScratchFolder folder;
  const std::string config = folder.write("a,b.toml", "base = 'ada'");
  EXPECT_THAT(prose("tesla," + config, "ld.b32 [0]"), ContainsRegex("tesla: ld.b32.*a,b: ld.b32"));
  EXPECT_THAT(run_smemsim({"archs", "tesla," + config}).out, ContainsRegex("tesla +a,b"));
}

TEST(Explain, RefusesALaunchThatTheChipWouldAsRunAndAdviseDo) {
  const ScratchFolder folder;
  const std::string kernel = folder.write(
      "k.ptx",
      ".version 8.0\n.target sm_90\n.address_size 64\n"
      ".visible .entry k() {\n.reg .b32 %r;\n.shared .b32 s;\nst.volatile.shared.b32 [s], 1;\nret;\n}\n");
  for (const char* const command : {"explain", "run", "advise"}) {
    EXPECT_EQ(run_smemsim({command, kernel, "--arch", "tesla", "--block", "32,16"}).status, 0) << command;
    EXPECT_THAT(run_smemsim({command, kernel, "--arch", "tesla", "--block", "32,17"}).err,
                HasSubstr("tesla would refuse this launch"))
        << command;
  }
}

TEST(Explain, SaysFirstThatTrafficWasLeftOut) {
  std::ostringstream out;
  write_explanation(out, {{.config = chip("hopper"), .left_out = {"wgmma is not modelled."}}}, {});
  EXPECT_THAT(out.str(), AllOf(testing::StartsWith("Incomplete: "), HasSubstr("- wgmma is not modelled.")));
}

// In lock step the page hears of each issue, and otherwise of whole rounds of them.
TEST(ReportPage, ShowsWarpsThatTakeTurnsInGapsAsLockStepDoes) {
  const ScratchFolder folder;
  const std::string trace = folder.write("gaps.trace", "block 96\nall ld.b32 [0] gap=700 * (warp + 1)");
  const auto page = [&](Words options) {
    const std::string path = folder.write("page.html", "");
    options.insert(options.begin(), {"run", trace, "--arch", "tesla", "--from", "13", "--html", path});
    EXPECT_EQ(run_smemsim(options).status, 0);
    return read_file(path);
  };
  EXPECT_EQ(page({}), page({"--lock-step"}));
}

TEST(SiteSampler, RanksAsTheResultsDoAmongMoreSitesThanItHolds) {
  std::string trace;
  for (unsigned line = 0; line < 20000; ++line) {
    trace += fmt::format("0 ld.b32 [{} * lane]\n", 4 * (1 + line / 2500));
    if (line % 50 == 0) trace += fmt::format("0 ld.b32 [{} * lane] label=often\n", line == 15000 ? 64 : 8);
  }
  SiteSampler sampler({.most_sites = 5});
  const ListedResult run =
      simulate(chip("ada"), *input_of(trace), {.most_sites = 5, .observers = {&sampler}});
  EXPECT_EQ(sampler.site_count(), run.site_count);
  ASSERT_EQ(sampler.samples().size(), 5);
  for (std::size_t rank = 0; rank < 5; ++rank) {
    EXPECT_EQ(sampler.samples()[rank].result.id, run.sites[rank].id);
    EXPECT_EQ(sampler.samples()[rank].result.counts, run.sites[rank].counts);
  }
  EXPECT_EQ(sampler.samples().front().access.wavefronts.size(), 16);
}

TEST(Explain, TellsWhatADesignChanges) {
  const auto with = [](const std::string& setting, const std::string& access) {
    return prose("hopper", access, {"--set", setting});
  };
  EXPECT_THAT(with("banks.hash=xor", "ld.b32 [128 * lane]"),
              AllOf(HasSubstr("(a / 4 % 32) ^ (row % 32)"), HasSubstr("The hash saves 31 wavefronts")));
  EXPECT_THAT(with("banks.hash=xor", "ld.b32 [132 * lane]"), HasSubstr("The hash costs 31 wavefronts"));
  EXPECT_THAT(with("banks.ports=2", "ld.b32 [8 * lane]"),
              AllOf(HasSubstr("Lanes 0 and 16 use rows 0 and 1 of bank 0 at once"),
                    Not(HasSubstr("No bank is asked")), Not(HasSubstr("different words"))));
  EXPECT_THAT(with("banks.ports=2", "ld.b32 [16 * lane]"), HasSubstr("a bank opens 2 rows a wavefront"));
  EXPECT_THAT(with("crossbar.words_per_cycle=8", "ld.b32 [4 * lane]"),
              HasSubstr("The crossbar carries 8 words a cycle"));
  EXPECT_THAT(prose("fermi", "atom.add.u32 [4096 * lane] if lane < 2"),
              HasSubstr("addresses 0 and 4096 share one"));
}

}  // namespace
}  // namespace smemsim::test
