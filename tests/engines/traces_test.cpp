// Commands in traces: their rules, their faults, and what the other commands make of them.
#include <gmock/gmock.h>

#include <sstream>

#include "src/advise/advice.h"
#include "src/frontend/native/trace_writer.h"
#include "tests/common/files.h"
#include "tests/common/program.h"
#include "tests/common/simulation.h"

namespace smemsim::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

ListedResult on_hopper(const std::string& trace, const std::vector<std::string>& settings = {}) {
  return run_text(chip("hopper", settings), trace);
}

Cycle end_of(const ListedResult& run, unsigned warp) { return run.warps.value().at(warp).time.end; }

TEST(MbarrierTraces, AConsumerLoadsWhatASlowProducerHasStored) {
  const ListedResult run = on_hopper(
      "0 mbarrier.init [8192] count=1\n0-1 bar\n"
      "1 st.b32 [128 * lane] data=7 gap=500\n1 mbarrier.arrive [8192]\n"
      "0 mbarrier.wait [8192] parity=0\n0 ld.b32 [128 * 31]\n");
  EXPECT_EQ(run.accesses.value().at(0).values.at(0)[0], 7);
  EXPECT_GT(run.warps.value().at(0).time.cycles[WarpState::kBarrier], 500);
}

TEST(MbarrierTraces, APhaseNeedsItsArrivalsAndItsBytes) {
  const std::string start = "0 mbarrier.init [0] count=2\n0-2 bar\n0 mbarrier.wait [0] parity=0\n";
  const auto waited = [&](unsigned arrival, unsigned bytes) {
    return end_of(on_hopper(start + "1 mbarrier.arrive [0] bytes=64\n1 mbarrier.arrive [0] gap=" +
                            std::to_string(arrival) +
                            "\n2 mbarrier.complete_tx [0] bytes=64 gap=" + std::to_string(bytes)),
                  0);
  };
  EXPECT_EQ(waited(2000, 100) - waited(1000, 100), 1000);
  EXPECT_EQ(waited(100, 2000) - waited(100, 1000), 1000);
}

TEST(MbarrierTraces, ADropLowersWhatLaterPhasesExpect) {
  const std::string rest =
      "0 mbarrier.arrive [0]\n0 mbarrier.arrive [0]\n0 mbarrier.wait [0] parity=1\n0 mbarrier.wait [0] "
      "phases=2\n";
  EXPECT_LT(on_hopper("0 mbarrier.init [0] count=2\n0 mbarrier.arrive [0] drop=1\n" + rest).totals.cycles,
            200);
  EXPECT_THAT(error_of([&] { on_hopper("0 mbarrier.init [0] count=2\n0 mbarrier.arrive [0]\n" + rest); }),
              HasSubstr("its phase 1 lacks 1 of 2 arrivals"));
}

TEST(MbarrierTraces, AnArrivalAfterCopiesWaitsForTheirDataAndItsWarpDoesNot) {
  const auto run = [](const std::string& option) {
    return on_hopper(
        "0 mbarrier.init [1024] count=1\n0-1 bar\n1 cp.async.cg.b128 [16 * lane]\n1 mbarrier.arrive [1024] " +
        option + "\n1 ld.b32 [0]\n0 mbarrier.wait [1024] parity=0\n");
  };
  const ListedResult later = run("after_copies=1");
  EXPECT_GT(end_of(later, 0), end_of(run(""), 0) + 200);
  EXPECT_LT(later.accesses.value().back().complete_cycle, 200);
}

TEST(EngineTraces, MoreStagesOverlapCopiesWithProducts) {
  const auto run = [](const char* stages) {
    return run_file(chip("hopper"), source_path("traces/tma_wgmma.trace"),
                    {.definitions = {{"STAGES", stages}}})
        .totals;
  };
  EXPECT_EQ(run("1").by_kind[WavefrontKind::kWgmma], 12 * 4 * (16 + 64));
  EXPECT_EQ(run("1").by_kind[WavefrontKind::kBulk], 12 * (64 + 256));
  EXPECT_LT(run("3").cycles, run("1").cycles * 6 / 10);
}

TEST(EngineTraces, WgmmaGoesThroughTheBanksOfTheChip) {
  const std::string wgmma = "0-3 wgmma n=64 b=[0] b_swizzle=128 b_stride=1024\n";
  EXPECT_EQ(on_hopper(wgmma).engine_sites.at(0).counts.wavefronts, 16);
  EXPECT_EQ(on_hopper(wgmma, {"banks.count=16"}).engine_sites.at(0).counts.wavefronts, 32);
  // The eight chunks of a swizzled core matrix lie in eight rows.
  EXPECT_EQ(on_hopper(wgmma, {"banks.addressing=single-row"}).engine_sites.at(0).counts.bank_conflicts,
            16 * 7);
}

TEST(EngineTraces, WithOnePortABulkLoadSlowsTheWarpsLoads) {
  const std::string trace =
      "0 bulk.load [0] bytes=65536 mbarrier=[65536]\nfor i in 0..256\n1-4 ld.b32 [4 * lane]\nend\n";
  const Cycle two_ports = end_of(on_hopper(trace), 4);
  EXPECT_LT(two_ports, 1100);
  EXPECT_NEAR(end_of(on_hopper(trace, {"engines.two_ports=false"}), 4), two_ports + 512, 16);
}

TEST(EngineTraces, FaultsNameTheirLineAndCause) {
  const std::map<std::string, std::string> faults{
      {"0 mbarrier.wait [8]", "nothing has initialised it"},
      {"0 mbarrier.init [4] count=1", "multiple of 8"},
      {"0 mbarrier.init [0]", "needs count="},
      {"0 mbarrier.init [0] count=0", "from 1 to"},
      {"0 mbarrier.arrive [8 * lane]", "lane"},
      {"0 mbarrier.arrive", "a byte address in brackets"},
      {"0 mbarrier.wait [0] parity=2", "from 0 to 1"},
      {"0 bulk.load [0] bytes=16", "needs mbarrier="},
      {"0 bulk.store [0] bytes=24", "multiple of 16"},
      {"0 bulk.store [0] bytes=512 row=256 swizzle=128", "from 16 to 128"},
      {"0 bulk.store [230000] bytes=4096", "out of range"},
      {"0 bulk.store [0] bytes=16 data=1", "unknown option"},
      {"0-3 wgmma n=12 b=[0]", "multiple of 8"},
      {"0-3 wgmma n=256 b=[0] b_stride=8192", "out of range"},
      {"0-2 wgmma n=8 b=[0]", "needs all of warps 0 to 3"},
      {"0 wgma n=8", "'wgmma'"}};
  for (const auto& [line, cause] : faults) {
    const std::string trace = "\n" + line;
    EXPECT_THAT(error_of([&] { on_hopper(trace); }), AllOf(HasSubstr("test.trace:2:"), HasSubstr(cause)))
        << line;
  }
  EXPECT_THAT(error_of([] { run_text(chip("ampere"), "0-3 wgmma n=8 b=[0]"); }),
              HasSubstr("not supported on ampere"));
  EXPECT_THAT(error_of([] {
                on_hopper(
                    "0 mbarrier.init [0] count=1\n0 mbarrier.arrive [0] bytes=32\n0 bulk.load [16] bytes=16 "
                    "mbarrier=[0]\n0 mbarrier.wait [0]\n1 bar");
              }),
              HasSubstr("its phase 0 lacks 16 bytes"));
}

std::string written(Input& input) {
  std::ostringstream out;
  write_trace(input, out, TraceDetail::kFull);
  return out.str();
}

TEST(EngineTraces, ConvertKeepsEveryCycle) {
  for (const char* const file :
       {"traces/tma_wgmma.trace", "tests/engines/kernels/tma_small.ptx.xz",
        "tests/engines/kernels/tma_device.sass.xz", "tests/engines/kernels/handoff.ptx"}) {
    const Totals direct = run_file(chip("hopper"), source_path(file)).totals;
    const Totals converted = on_hopper(written(*open_input(source_path(file), {}))).totals;
    EXPECT_EQ(converted.cycles, direct.cycles) << file;
    EXPECT_EQ(converted.by_kind, direct.by_kind) << file;
  }
}

TEST(EngineTraces, AdviceLeavesThePlainCopiesTilesAloneAndAligned) {
  const std::string trace =
      "shared float own[32][32]\nshared float tile[32][32]\n"
      "0 ld.b32 own[lane][0]\n0 st.b32 tile[lane][0]\n0 bulk.store tile[0][0] bytes=4096\n";
  const advise::Advice advice = advise::advise(chip("hopper"), *input_of(trace));
  ASSERT_FALSE(advice.kernels.at(0).choices.empty());
  for (const advise::Choice& choice : advice.kernels.at(0).choices) {
    const advise::PlacedRegion& tile = choice.layout.regions().back();
    EXPECT_EQ(choice.bank_conflicts, 31);
    EXPECT_TRUE(tile.map.is_identity());
    EXPECT_EQ(tile.shift % 128, 0);
  }
  const std::string fixed = written(*advise::with_best_layouts(input_of(trace), advice));
  const Address moved = advice.kernels.at(0).best_layout().layout.regions().back()(4096);
  EXPECT_THAT(fixed, HasSubstr("bulk.store [" + std::to_string(moved) + "] bytes=4096"));
}

TEST(EngineTraces, AdviceCutsAnUnnamedRegionAtTheirTiles) {
  const std::string accesses = "0 ld.b32 [128 * lane]\n0 ld.b32 [8192 + 128 * lane]\n";
  const auto left = [&](const std::string& copy) {
    return advise::advise(chip("hopper"), *input_of(accesses + copy))
        .kernels.at(0)
        .best_layout()
        .bank_conflicts;
  };
  EXPECT_EQ(left(""), 0);
  EXPECT_EQ(left("0 bulk.store [0] bytes=4096"), 31);
  EXPECT_EQ(left("0 bulk.store [0] bytes=0"), 62);
  EXPECT_EQ(left("0 bulk.store [0] bytes=16 unplaced=1"), 62);
}

TEST(EngineViews, ShowCopiesProductsAndMbarriers) {
  const ScratchFolder folder;
  const Outcome run = run_smemsim({"run", "traces/tma_wgmma.trace", "--arch", "hopper", "-DTILES=1", "--wave",
                                   folder.path("w.vcd"), "--html", folder.path("p.html")});
  EXPECT_THAT(run.out, testing::ContainsRegex("wgmma +4 +320 +40,960"));
  EXPECT_THAT(read_file(folder.path("w.vcd")),
              AllOf(HasSubstr("bulk_load_address"), HasSubstr("b1010000000000000 ")));
  EXPECT_THAT(read_file(folder.path("p.html")), HasSubstr(R"("op":"bulk.load")"));
  const Outcome explained =
      run_smemsim({"explain", "--arch", "hopper", "wgmma n=32 a=[0] b=[0] b_swizzle=128"});
  EXPECT_THAT(explained.out, AllOf(HasSubstr("24 wavefronts"), HasSubstr("The banks set the pace"),
                                   testing::ContainsRegex("0 +144 +288")));
}

}  // namespace
}  // namespace smemsim::test
