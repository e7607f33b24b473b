#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "src/support/text.h"
#include "tests/common/files.h"
#include "tests/common/program.h"
#include "tests/wave/busy_trace.h"
#include "tests/wave/vcd.h"

namespace smemsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

void expect_slice(const Vcd& part, const Vcd& whole) {
  for (const auto& [signal, values] : whole.changes) {
    for (std::uint64_t time = part.start; time < part.end; ++time)
      ASSERT_EQ(part.bits(signal, time), whole.bits(signal, time))
          << signal << " at " << time << " from " << part.start;
  }
}

std::map<std::uint64_t, std::vector<std::uint64_t>> cycles_by_value(const Vcd& vcd,
                                                                    const std::string& signal) {
  std::map<std::uint64_t, std::vector<std::uint64_t>> cycles;
  for (std::uint64_t time = vcd.start; time < vcd.end; ++time) {
    if (const auto value = vcd.number(signal, time)) cycles[*value].push_back(time);
  }
  return cycles;
}

/// Of some lines of a save file.
Words signals_in(const std::string& saved) {
  Words signals;
  for (const std::string& line : split(saved, '\n')) {
    if (line.starts_with('+')) signals.push_back(split(split(line, ' ').back(), '[').front());
  }
  return signals;
}

std::string copy_of(std::string signal) {
  std::ranges::replace(signal, '.', '_');
  return "drawn." + signal + "_edged";
}

class Waveform : public testing::Test {
 protected:
  Outcome run(const std::string& trace, const std::string& arch, Words options) {
    options.insert(options.begin(), {"run", "-", "--arch", arch, "--format", "json", "--per-access"});
    return run_smemsim(options, trace);
  }
  Vcd record(const std::string& trace, const std::string& arch, Words options = {}) {
    options.insert(options.end(), {"--wave", path_});
    const Outcome outcome = run(trace, arch, options);
    EXPECT_EQ(outcome.err, "");
    results_ = nlohmann::json::parse(outcome.out);
    return Vcd(read_file(path_));
  }
  /// The cycles in which a signal is driven, and not a flag at 0.
  static std::vector<std::uint64_t> when(const Vcd& vcd, const std::string& signal) {
    std::vector<std::uint64_t> times;
    for (std::uint64_t time = vcd.start; time < vcd.end; ++time) {
      if (vcd.bits(signal, time) != (signal.ends_with("valid") ? "0" : "z")) times.push_back(time);
    }
    return times;
  }
  std::uint64_t result(const std::string& key) const { return results_.at(key); }
  auto files() const { return std::distance(std::filesystem::directory_iterator(folder_.path()), {}); }

  ScratchFolder folder_;
  std::string path_ = folder_.path("out.vcd");
  nlohmann::json results_;
};

class WaveformOn : public Waveform, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Chips, WaveformOn, testing::Values("tesla", "fermi", "kepler", "hopper"));

TEST_P(WaveformOn, RecountsTheResultsAndLeavesThemUnchanged) {
  const Vcd vcd = record(kBusy, GetParam());
  EXPECT_EQ(results_, nlohmann::json::parse(run(kBusy, GetParam(), {}).out));
  EXPECT_THAT(vcd.scopes, ElementsAre("address_crossbar", "banks", "drawn", "engines", "warp_scheduler",
                                      "write_arbiter"));
  EXPECT_EQ(vcd.end, result("cycles"));
  EXPECT_EQ(vcd.sum("address_crossbar.valid"), result("wavefronts"));
  EXPECT_EQ(vcd.sum("address_crossbar.conflict"), result("bank_conflicts"));

  std::map<std::string, std::uint64_t> states;
  for (const auto& [signal, values] : vcd.changes) {
    for (std::uint64_t time = 0; time < vcd.end && signal.ends_with("_state"); ++time)
      ++states[vcd.text(signal, time)];
  }
  EXPECT_EQ(states["issuing"], result("issuing_cycles"));
  for (const std::string state :
       {"dependency", "queue_full", "barrier", "replay", "lost_arbitration", "draining"})
    EXPECT_EQ(states[state], result("stall_" + state)) << state;

  // A script sees no signal change twice at one time. Only the copies for viewers do.
  for (const auto& [signal, times] : vcd.edges) EXPECT_THAT(signal, testing::StartsWith("drawn."));
  for (const char* const signal : {"address_crossbar.granted", "banks.bank0_read_data"}) {
    for (std::uint64_t time = 0; time < vcd.end; ++time)
      ASSERT_EQ(vcd.bits(copy_of(signal), time), vcd.bits(signal, time)) << signal << " at " << time;
  }

  const std::uint64_t boundary = results_["kernels"][0]["cycles"];
  EXPECT_EQ(vcd.number("warp_scheduler.kernel", boundary - 1), 1);
  EXPECT_EQ(vcd.number("warp_scheduler.kernel", boundary), 2);
}

TEST_P(WaveformOn, FollowsEachAccessByItsIdThroughEveryModule) {
  const Vcd vcd = record(kBusy, GetParam());
  // By a signal's name with the numbers taken out, and then by id.
  std::map<std::string, std::map<std::uint64_t, std::set<std::uint64_t>>> seen;
  for (const auto& [signal, values] : vcd.changes) {
    if (!signal.ends_with("access_id")) continue;
    std::string kind = signal;
    std::erase_if(kind, [](char letter) { return letter >= '0' && letter <= '9'; });
    for (const auto& [id, cycles] : cycles_by_value(vcd, signal))
      seen[kind][id].insert(cycles.begin(), cycles.end());
  }
  for (const nlohmann::json& access : results_["accesses"]) {
    SCOPED_TRACE(access["access_id"].dump());
    const auto in = [&](const std::string& prefix) {
      return seen[prefix + "access_id"][access["access_id"]];
    };
    const std::uint64_t start =
        access["kernel"] == 1 ? 0 : results_["kernels"][0]["cycles"].get<std::uint64_t>();
    ASSERT_FALSE(in("warp_scheduler.scheduler_").empty());
    EXPECT_EQ(*in("warp_scheduler.scheduler_").begin(), start + access["issue_cycle"].get<std::uint64_t>());
    EXPECT_EQ(in("address_crossbar.").size(), access["wavefronts"]);
    EXPECT_THAT(in("address_crossbar.service_slot_"), testing::IsSupersetOf(in("address_crossbar.")));
    EXPECT_EQ(in("write_arbiter.").empty(), access["op"].get<std::string>().starts_with("ld"));
    EXPECT_GE(in("banks.").size(), access["wavefronts"]);
    EXPECT_FALSE(in("banks.bank_").empty());
    EXPECT_EQ(in("address_crossbar.return_bus_").empty(), !access.contains("values"));
    EXPECT_THAT(in("address_crossbar.completion_"),
                ElementsAre(start + access["complete_cycle"].get<std::uint64_t>() - 1));
  }
}

TEST_P(WaveformOn, AnyWindowIsASliceOfTheWhole) {
  const Vcd whole = record(kBusy, GetParam());
  const nlohmann::json results = results_;
  const std::uint64_t boundary = results_["kernels"][0]["cycles"];
  const std::uint64_t busy = when(whole, "banks.bank0_row").at(3);
  for (const std::uint64_t from :
       {std::uint64_t{1}, busy, busy + 1, boundary / 2, boundary - 3, boundary, whole.end - 2}) {
    const Vcd part =
        record(kBusy, GetParam(), {"--from", std::to_string(from), "--to", std::to_string(from + 9)});
    EXPECT_EQ(results_, results);
    ASSERT_EQ(part.start, from);
    ASSERT_EQ(part.end, std::min(from + 9, whole.end));
    expect_slice(part, whole);
  }
}

TEST_F(Waveform, ShowsTheHighestBlockNumbersWhole) {
  const Vcd vcd = record("block 32 index=9223372036854775807\ngrid 2\nall ld.b32 [8 * lane]\n", "hopper");
  const std::uint64_t last_grant = when(vcd, "address_crossbar.valid").back();
  EXPECT_EQ(vcd.number("address_crossbar.block", last_grant), std::uint64_t{1} << 63);
}

TEST_F(Waveform, ShowsWhichLaneWinsInEachHalfWarp) {
  const Vcd vcd =
      record("0 st.b32 [12] data=100 + lane\n", "tesla", {"--set", "write_arbiter.policy=highest-lane"});
  std::vector<std::uint64_t> seen;
  for (const std::uint64_t time : when(vcd, "write_arbiter.valid")) {
    for (const std::string name : {"contending", "winner", "winners", "dropped"})
      seen.push_back(vcd.number("write_arbiter." + name, time).value_or(0));
  }
  EXPECT_THAT(seen, ElementsAre(0xFFFF, 15, 0x8000, 0x7FFF, 0xFFFF0000, 31, 0x80000000, 0x7FFF0000));
  const std::vector<std::uint64_t> busy = when(vcd, "banks.bank3_access");
  ASSERT_EQ(busy.size(), 4) << "two wavefronts of two clocks";
  EXPECT_EQ(vcd.number("banks.bank3_write_data", busy.front()), 115);
  EXPECT_EQ(vcd.number("banks.bank3_write_data", busy.back()), 131);
}

TEST_F(Waveform, ShowsRowsBytesDataAndBroadcasts) {
  const Vcd vcd =
      record("# a comment\n1 st.b16 [646] data=0xBEEF if lane == 7\n1 ld.b32 [644] if lane < 4\n", "kepler");
  const std::vector<std::uint64_t> busy = when(vcd, "banks.bank1_access");
  ASSERT_EQ(busy.size(), 2);
  EXPECT_EQ(vcd.text("banks.bank1_access", busy[0]), "write");
  EXPECT_EQ(vcd.number("banks.bank1_row", busy[0]), 2);
  EXPECT_EQ(vcd.number("banks.bank1_byte_enables", busy[0]), 0b11000000);
  EXPECT_EQ(vcd.number("banks.bank1_lanes", busy[0]), 1 << 7);
  EXPECT_EQ(vcd.text("banks.bank1_access", busy[1]), "read");
  EXPECT_EQ(vcd.number("banks.bank1_read_data", busy[1]), 0xBEEF000000000000);
  EXPECT_EQ(vcd.sum("address_crossbar.broadcast"), 0xF);

  const std::uint64_t issue = results_["accesses"][1]["issue_cycle"];
  EXPECT_EQ(vcd.text("warp_scheduler.scheduler1_op", issue), "ld.b32");
  EXPECT_EQ(vcd.number("warp_scheduler.scheduler1_warp", issue), 1);
  EXPECT_EQ(vcd.number("warp_scheduler.scheduler1_line", issue), 3);
}

TEST_F(Waveform, IsTheSameFileEveryTimeAndBesideAPage) {
  record(kBusy, "ada", {"--from", "20"});
  const std::string first = read_file(path_);
  record(kBusy, "ada", {"--from", "20", "--html", folder_.path("out.html")});
  EXPECT_TRUE(read_file(path_) == first);
  EXPECT_EQ(first.find("$date"), std::string::npos);
}

TEST_F(Waveform, HasASaveFileOfItsOwnSignalsInPipelineOrder) {
  const Vcd vcd = record(kBusy, "ada");
  const std::string saved = read_file(folder_.path("out.gtkw"));
  for (const std::string& signal : signals_in(saved)) EXPECT_TRUE(vcd.changes.contains(signal)) << signal;
  Words scopes;
  for (const std::string& signal : signals_in(saved.substr(saved.find("-all of")))) {
    if (const std::string scope = split(signal, '.').front();
        scope != "drawn" && (scopes.empty() || scopes.back() != scope))
      scopes.push_back(scope);
  }
  EXPECT_THAT(scopes, ElementsAre("warp_scheduler", "address_crossbar", "write_arbiter", "banks"));
}

TEST_F(Waveform, OpensOnAConflictingAccessFromIssueToResult) {
  const Vcd vcd =
      record("0-6 ld.b32 [4 * lane]\n6 ld.b32 [8 * lane + 4] gap=99\n0 ld.b32 [0] gap=300", "ada");
  const nlohmann::json& access = results_["accesses"].back();
  const std::uint64_t id = access["access_id"];
  const std::uint64_t issue = access["issue_cycle"];
  const std::uint64_t result = access["complete_cycle"];
  const std::string saved = read_file(folder_.path("out.gtkw"));
  EXPECT_THAT(saved, HasSubstr(fmt::format("-access {}, 1 conflict\n", id)));
  EXPECT_THAT(saved, HasSubstr(fmt::format(" {} {}\n[markername] Aissue\n", issue, result)));
  EXPECT_THAT(saved, HasSubstr(fmt::format("[timestart] {}\n", issue - 1)));

  const Words shown = signals_in(saved.substr(0, saved.find("-all of")));
  EXPECT_THAT(shown, testing::IsSupersetOf(Words{
                         "warp_scheduler.scheduler2_access_id", copy_of("address_crossbar.lane0_address"),
                         copy_of("address_crossbar.lane16_address"), "banks.bank1_access_id",
                         "address_crossbar.completion0_access_id"}));
  for (const std::string& signal : shown) {
    if (signal.ends_with("access_id")) {
      EXPECT_THAT(cycles_by_value(vcd, signal)[id], testing::Not(testing::IsEmpty())) << signal;
    }
  }
}

// GTKWave would jump to the start of the waveform.
TEST_F(Waveform, TheFirstScreenDoesNotReachPastTheEnd) {
  record("0 ld.b32 [0]\n0 ld.b32 [8 * lane] dep=1", "ada");
  EXPECT_THAT(read_file(folder_.path("out.gtkw")), HasSubstr("[timestart] 0\n"));
  record("0 ld.b32 [8 * lane] gap=500", "ada");
  EXPECT_THAT(read_file(folder_.path("out.gtkw")),
              HasSubstr(fmt::format("[timestart] {}\n", result("cycles") - 32)));
}

TEST_F(Waveform, NamesAChangedChipInWordsThatStayText) {
  record("param N = 1\n0 ld.b32 [N * 0]", folder_.write("$end.toml", "base = \"ada\""),
         {"--set", "banks.count=33", "-D", "N=2"});
  const std::string comment = split(read_file(path_), '\n').at(1);
  EXPECT_THAT(comment, testing::AllOf(HasSubstr("banks.count=33 (was 32)"), HasSubstr("N=2")));
  EXPECT_EQ(comment.find("$end"), comment.size() - 4);
  EXPECT_THAT(read_file(folder_.path("out.gtkw")), HasSubstr("\n-banks.count=33\n"));
}

TEST_F(Waveform, KeepsEqualValuesOfSuccessiveWavefrontsApart) {
  const Vcd vcd = record("0-1 ld.b32 [8 * lane]", "hopper");
  const std::vector<std::uint64_t> grants = when(vcd, "address_crossbar.valid");
  ASSERT_EQ(grants.back(), grants.front() + 3);
  for (const char* const signal : {"address_crossbar.granted", "address_crossbar.wavefront"})
    EXPECT_THAT(vcd.edges.at(copy_of(signal)), ElementsAre(grants[1], grants[3])) << signal;
  EXPECT_THAT(vcd.edges.at(copy_of("banks.bank2_row")), ElementsAre(grants[1] + 2, grants[3] + 2));
  EXPECT_EQ(vcd.number("address_crossbar.lane17_address", grants[1]), std::nullopt);
  EXPECT_EQ(vcd.number("address_crossbar.lane17_address", grants[2]), 8 * 17);
}

TEST_F(Waveform, HasAClockThatStopsInALongPause) {
  const Vcd vcd = record("0 ld.b32 [0]\n0 ld.b32 [0] gap=4000000000", "hopper");
  for (const std::uint64_t start : {std::uint64_t{0}, vcd.end - 20}) {
    for (std::uint64_t time = start; time < start + 20; ++time)
      EXPECT_EQ(vcd.number("warp_scheduler.clock", time), 1 - time % 2);
  }
  EXPECT_EQ(vcd.bits("warp_scheduler.clock", 5000), "z");
}

TEST_F(Waveform, ShowsABacklogOnTheReturnBusInAnyWindow) {
  const char* const trace = "for i in 0..6\n0-1 ld.b128 [16 * lane]\n2 st.b32 [0]\nend";
  const Words slow{"--set", "crossbar.return_cycles=8", "--set", "crossbar.load_latency=40"};
  const Vcd whole = record(trace, "hopper", slow);
  EXPECT_EQ(when(whole, "address_crossbar.return_bus_access_id").size(), 12 * 4 * 8);
  EXPECT_EQ(whole.sum("address_crossbar.completions"), 18);
  Words late = slow;
  late.insert(late.end(), {"--from", "300"});
  expect_slice(record(trace, "hopper", late), whole);
}

TEST_F(Waveform, SurvivesATripThroughGtkwavesConverters) {
  if (!is_on_path("vcd2fst")) GTEST_SKIP() << "vcd2fst (Debian's gtkwave) is not on PATH";
  record(kBusy, "hopper");
  ASSERT_EQ(run_program({"vcd2fst", path_, folder_.path("out.fst")}).status, 0);
  const Vcd again(run_program({"fst2vcd", folder_.path("out.fst")}).out);
  EXPECT_EQ(again.sum("address_crossbar.valid"), result("wavefronts"));
}

TEST_F(Waveform, AFailedRunLeavesOldFilesAsTheyWere) {
  const Words views{"--wave",     path_,
                    "--html",     folder_.write("out.html", "old"),
                    "--timeline", folder_.write("out.json", "old")};
  for (const char* name : {"out.vcd", "out.gtkw"}) folder_.write(name, "old");
  EXPECT_EQ(run("0 ld.b32 [0]\n0 ld.b32 [2] gap=50\n", "ada", views).status, 2);
  Words late = views;
  late.insert(late.end(), {"--from", "18446744073709551614"});
  EXPECT_THAT(run("0 ld.b32 [0]\n", "ada", late).err, HasSubstr("the run is over by then"));
  for (const char* name : {"out.vcd", "out.gtkw", "out.html", "out.json"})
    EXPECT_EQ(read_file(folder_.path(name)), "old");
  EXPECT_EQ(files(), 4);
}

TEST_F(Waveform, RefusesBadOptionsBeforeItReadsTheInput) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--wave", folder_.path("absent/out.vcd")}, "cannot write"},
      {{"--html", folder_.path()}, "cannot write"},
      {{"--timeline", folder_.path("absent/out.json")}, "cannot write"},
      {{"--wave", path_, "--timeline", path_}, "two outputs"},
      {{"--wave", path_, "--html", path_}, "two outputs"},
      {{"--wave", folder_.path("out.fst")}, "vcd2fst"},
      {{"--wave", path_, "--from", "5", "--to", "5"}, "greater than --from"},
      {{"--to", "5"}, "need --wave or --html"}};
  for (const auto& [options, message] : cases) {
    const Outcome outcome = run("nonsense\n", "ada", options);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(files(), 0);
}

TEST_F(Waveform, ShowsEachPortForAsLongAsItsWordsCross) {
  const Vcd vcd = record("0 st.b32 [8 * lane] data=100 + lane", "hopper",
                         {"--set", "banks.ports=2", "--set", "banks.hash=4+8+16+32+0xc0", "--set",
                          "crossbar.words_per_cycle=8"});
  const std::vector<std::uint64_t> busy = when(vcd, "banks.bank0_port1_row");
  ASSERT_EQ(busy.size(), 4);
  EXPECT_EQ(vcd.number("banks.bank0_write_data", busy[0]), 100);
  EXPECT_EQ(vcd.number("banks.bank0_port1_row", busy[0]), 1);
  EXPECT_EQ(vcd.number("banks.bank0_port1_write_data", busy[0]), 124);
  EXPECT_EQ(vcd.number("banks.bank0_port1_lanes", busy[0]), 1U << 24);
}

}  // namespace
}  // namespace smemsim::test
