#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <set>

#include "src/support/text.h"
#include "tests/common/files.h"
#include "tests/common/program.h"
#include "tests/wave/busy_trace.h"

namespace smemsim::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

struct Slice {
  std::string track;
  std::string name;
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  json args;
  std::size_t position = 0;  ///< among its track's slices in the file
  std::vector<Slice> children{};
};

Words names_of(const std::vector<Slice>& slices) {
  Words names;
  for (const Slice& slice : slices) names.push_back(slice.name);
  return names;
}

/// Moves the slices from `next` on that begin before `end` into a tree, as a viewer nests them.
std::vector<Slice> nested(std::vector<Slice>& sorted, std::size_t& next, std::uint64_t end) {
  std::vector<Slice> level;
  while (next < sorted.size() && sorted[next].from < end) {
    Slice slice = std::move(sorted[next++]);
    EXPECT_LE(slice.to, end) << slice.name << " overlaps its parent on " << slice.track;
    slice.children = nested(sorted, next, slice.to);
    level.push_back(std::move(slice));
  }
  return level;
}

class Timeline : public testing::Test {
 protected:
  json run(const std::string& input, const std::string& arch, Words options) {
    options.insert(options.begin(), {"run", input, "--arch", arch, "--format", "json", "--per-access"});
    const Outcome outcome = run_smemsim(options);
    EXPECT_EQ(outcome.err, "");
    return json::parse(outcome.out);
  }
  void record(const std::string& input, const std::string& arch, Words options = {}) {
    options.insert(options.end(), {"--timeline", folder_.path("out.json")});
    results_ = run(input, arch, options);
    file_ = json::parse(read_file(folder_.path("out.json")));
    std::map<unsigned, std::string> names;
    std::map<unsigned, std::vector<Slice>> tracks;
    for (const json& event : file_["traceEvents"]) {
      if (event["name"] == "thread_name") names[event["tid"]] = event["args"]["name"];
      if (event["ph"] != "X") continue;
      const std::uint64_t from = event["ts"];
      tracks[event["tid"]].push_back({names.at(event["tid"]), event["name"], from,
                                      from + event["dur"].get<std::uint64_t>(), event["args"],
                                      tracks[event["tid"]].size()});
    }
    by_track_.clear();
    for (auto& [number, slices] : tracks) {
      std::ranges::sort(slices, {}, [](const Slice& slice) { return std::pair(slice.from, slice.position); });
      std::size_t next = 0;
      std::ranges::move(nested(slices, next, UINT64_MAX), std::back_inserter(by_track_[names[number]]));
    }
  }
  std::string trace(const std::string& text) { return folder_.write("in.trace", text); }
  /// Those that have `complete_cycle`, by their id.
  std::map<std::uint64_t, json> access_args() const {
    std::map<std::uint64_t, json> accesses;
    for (const json& event : file_["traceEvents"]) {
      if (!event["args"].contains("complete_cycle")) continue;
      EXPECT_TRUE(accesses.emplace(event["args"]["access_id"], event["args"]).second);
    }
    return accesses;
  }
  std::uint64_t cycles_on(const std::string& track, const std::string& name = "") {
    std::uint64_t cycles = 0;
    for (const Slice& slice : by_track_[track])
      cycles += slice.name.ends_with(name) ? slice.to - slice.from : 0;
    return cycles;
  }

  ScratchFolder folder_;
  json results_;
  json file_;
  std::map<std::string, std::vector<Slice>>
      by_track_;  ///< the outermost slices, by the names of their tracks
};

class TimelineOn : public Timeline, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Chips, TimelineOn, testing::Values("tesla", "fermi", "hopper"));

TEST_P(TimelineOn, HasEachAccessOnceAsTheResultsListIt) {
  record(trace(kBusy), GetParam());
  EXPECT_EQ(results_, run(trace(kBusy), GetParam(), {}));
  const std::map<std::uint64_t, json> accesses = access_args();
  ASSERT_EQ(accesses.size(), results_["instructions"]);
  EXPECT_EQ(accesses.begin()->first, 1);
  EXPECT_EQ(accesses.rbegin()->first, accesses.size());
  for (const json& access : results_["accesses"]) {
    for (const auto& [key, value] : access.items()) {
      if (key == "values") continue;
      EXPECT_EQ(accesses.at(access["access_id"])[key], value) << key;
    }
  }
  EXPECT_TRUE(std::ranges::is_sorted(accesses, {}, [](const auto& access) {
    return std::pair(access.second["kernel"], access.second["issue_cycle"]);
  }));
}

TEST_P(TimelineOn, CutsEachAccessIntoItsStagesAndPasses) {
  record(trace(kBusy), GetParam());
  ASSERT_EQ(by_track_["warp accesses"].size(), results_["instructions"]);
  for (const Slice& access : by_track_["warp accesses"]) {
    const std::vector<Slice>& stages = access.children;
    ASSERT_THAT(names_of(stages), ElementsAre("queued", "in service", "returning"));
    EXPECT_THAT((std::array{access.from, stages[0].to, stages[1].to, stages[2].to}),
                ElementsAre(stages[0].from, stages[1].from, stages[2].from, access.to));
    const auto count = [&](const char* word) {
      return std::ranges::count_if(stages[1].children,
                                   [&](const Slice& part) { return part.name.starts_with(word); });
    };
    EXPECT_EQ(count("pass") + count("conflict"), access.args["wavefronts"]);
    EXPECT_EQ(count("conflict"), access.args["bank_conflicts"]);
    EXPECT_EQ(count("replay"), access.args["replays"]);
  }
}

TEST_P(TimelineOn, RecountsTheResultsOnTheTracksOfUnitsAndWarps) {
  record(trace(kBusy), GetParam());
  EXPECT_THAT(names_of(by_track_["kernels"]), ElementsAre("kernel 1: first", "kernel 2: second"));
  EXPECT_EQ(cycles_on("kernels"), results_["cycles"]);
  EXPECT_EQ(cycles_on("address crossbar"), results_["wavefronts"]);
  EXPECT_EQ(cycles_on("address crossbar", "conflict"), results_["bank_conflicts"]);
  EXPECT_EQ(by_track_["banks"].size(), results_["wavefronts"]);
  EXPECT_EQ(cycles_on("warp state"), results_["warp_cycles"]);
  for (const std::string state : {"dependency", "queue_full", "barrier", "replay", "draining"})
    EXPECT_EQ(cycles_on("warp state", state), results_["stall_" + state]) << state;
}

TEST_F(Timeline, AWindowHasTheAccessesInFlightCutToItsCycles) {
  record(trace(kBusy), "hopper");
  const std::vector<Slice> whole = by_track_["warp accesses"];
  const std::uint64_t boundary = results_["kernels"][0]["cycles"];
  for (const std::uint64_t from : {std::uint64_t{30}, boundary - 5}) {
    const std::uint64_t to = from + 12;
    record(trace(kBusy), "hopper", {"--from", std::to_string(from), "--to", std::to_string(to)});
    std::map<std::uint64_t, json> expected;
    for (const Slice& access : whole) {
      if (access.from < to && access.to > from) expected[access.args["access_id"]] = access.args;
    }
    EXPECT_EQ(access_args(), expected);
    EXPECT_THAT(names_of(by_track_["warp accesses"]), testing::Each(testing::EndsWith("(cut)")));
    for (const json& event : file_["traceEvents"])
      EXPECT_TRUE(event["ph"] == "M" ||
                  (event["ts"] >= from && event["ts"].get<unsigned>() + event.value("dur", 1U) <= to));
  }
}

// Warps 0 and 4 take turns through a gap, which only lock step simulates issue by issue. Warps 1 and 8 then
// issue in one cycle.
TEST_F(Timeline, IdsAreTheSameHoweverTheRunIsSimulated) {
  std::string text;
  for (unsigned gap = 20; gap < 30; ++gap) {
    text +=
        "kernel k\n0 ld.b32 [0] gap=99\n4 ld.b32 [0] gap=99\n8 ld.b32 [0]\n8 ld.b32 [0] dep=1\n1 ld.b32 [0] "
        "gap=" +
        std::to_string(gap) + '\n';
  }
  const Words turns{"--set", "warp_scheduler.policy=loose-round-robin"};
  const json plain = run(trace(text), "hopper", turns);
  for (Words options : {Words{"--lock-step"}, Words{"-j", "2"}, Words{"--wave", folder_.path("out.vcd")},
                        Words{"--wave", folder_.path("out.vcd"), "--from", "300", "--to", "500"}}) {
    options.insert(options.end(), turns.begin(), turns.end());
    EXPECT_EQ(run(folder_.path("in.trace"), "hopper", options), plain) << options.front();
  }
}

TEST_F(Timeline, TheCsvHasTheIdAfterTheColumnsThatItAlwaysHad) {
  const Words lines = split(
      run_smemsim({"run", "-", "--arch", "ada", "--format", "csv", "--per-access"}, "0 bar\n0 ld.b32 [0]\n")
          .out,
      '\n');
  EXPECT_THAT(lines.at(0), testing::AllOf(HasSubstr(",complete_cycle,value_0,"),
                                          testing::EndsWith(",value_31,access_id")));
  EXPECT_THAT(lines.at(1), testing::EndsWith(",0x0,1"));
}

TEST_F(Timeline, ShowsTheEnginesAndGivesTheirWorkNoId) {
  record(source_path("traces/tma_wgmma.trace"), "hopper", {"--to", "1500"});
  EXPECT_THAT(names_of(by_track_["address crossbar"]), Contains("wgmma"));
  EXPECT_THAT(names_of(by_track_["copy writes"]), Contains("bulk load"));
  EXPECT_THAT(names_of(by_track_["wgmma"]), Contains(HasSubstr("wgmma tma_wgmma.trace:")));
  for (const Slice& pass : by_track_["banks"])
    EXPECT_EQ(pass.args.contains("access_id"), pass.name != "wgmma");
}

TEST_F(Timeline, APassThatUsesNoBankTakesNoId) {
  record(trace("0 ld.b32 [0]\n0 shfl\n0 bar\n0 st.b32 [0]\n"), "ada");
  EXPECT_THAT(names_of(by_track_["scheduler 0 issues"]), ElementsAre("#1", "shfl", "bar", "#2"));
  EXPECT_THAT(names_of(by_track_["address crossbar"]), ElementsAre("#1", "shfl", "#2"));
  EXPECT_EQ(by_track_["warp accesses"].size(), 2);
}

TEST_F(Timeline, NamesLaunchesAndTheirRepeats) {
  const std::string launch =
      "[[launch]]\ncode = '" + source_path("traces/transpose.ptx") + "'\nblock = 32\nargs = { 2 = 32 }\n";
  record(folder_.write("in.launches",
                       "version = 1\n" + launch + "name = 'step'\nrepeat = 5\n" + launch + "name = 'last'\n"),
         "ada");
  EXPECT_THAT(names_of(by_track_["kernels"]),
              ElementsAre("kernel 1: step, one of 5 repeats", "kernel 2: last"));
  const std::uint64_t first_kernel = results_["kernels"][0]["instructions"];
  EXPECT_EQ(access_args().at(first_kernel)["kernel"], 1);
  EXPECT_EQ(access_args().at(first_kernel + 1)["kernel"], 2);
}

TEST_F(Timeline, KeepsTheUsersTextAsTextAndNamesAChangedChip) {
  record(folder_.write("a\"\\{}\x1b\xff.trace", "0 ld.b32 [0]\n"), "ada", {"--set", "banks.count=33"});
  EXPECT_THAT(names_of(by_track_["warp accesses"]), ElementsAre("#1 ld.b32 a\"\\{}\x1b\uFFFD.trace:1"));
  EXPECT_THAT(file_["traceEvents"].dump(), HasSubstr("banks.count=33 (was 32)"));
  EXPECT_EQ(file_["otherData"]["changes"], results_["changes"]);
}

TEST_F(Timeline, DoesNotOverwriteItsInput) {
  const std::string input = trace("0 ld.b32 [0]\n");
  EXPECT_EQ(run_smemsim({"run", input, "--arch", "ada", "--timeline", input}).status, 2);
  EXPECT_EQ(read_file(input), "0 ld.b32 [0]\n");
}

}  // namespace
}  // namespace smemsim::test
