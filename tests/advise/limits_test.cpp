// What consumers and the limits on memory allow, buffers with several uses, and files of several launches.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>
#include <set>
#include <sstream>

#include "src/advise/code.h"
#include "src/advise/consumers.h"
#include "src/advise/report/bank_picture.h"
#include "src/advise/uses.h"
#include "src/frontend/native/trace_writer.h"
#include "tests/advise/advised.h"
#include "tests/common/files.h"
#include "tests/common/program.h"

namespace smemsim::test {
namespace {

using advise::Verdict;
using Json = nlohmann::json;
using Words = std::vector<std::string>;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// With its lines joined.
std::string report_on(const std::string& input, Words options = {}, const std::string& piped = {}) {
  options.insert(options.begin(), {"advise", input, "--arch", "hopper"});
  const Outcome outcome = run_smemsim(options, piped);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  std::istringstream words(outcome.out);
  std::string text;
  for (std::string word; words >> word;) text += word + ' ';
  return text;
}

Json kernels_of(const std::string& input, Words options = {}) {
  options.insert(options.end(), {"--format", "json"});
  return Json::parse(report_on(input, options))["kernels"];
}

advise::KernelAdvice advice_on(const std::string& trace) {
  return advise::advise(chip("hopper"), *input_of(trace)).kernels.at(0);
}

/// A kernel of one warp. In `body`, %r1 is the thread, %r2 the start of `t`, and %r3 is free.
class PtxKernel {
 public:
  PtxKernel(const std::string& declarations, const std::string& body)
      : path_(folder_.write("k.ptx", fmt::format(".version 8.0\n.target sm_90\n.address_size 64\n{}\n"
                                                 ".visible .entry k(.param .u64 map) {{\n"
                                                 ".reg .b32 %r<12>; .reg .f32 %f<8>; .reg .b64 %rd<2>;\n"
                                                 "mov.u32 %r1, %tid.x; mov.u32 %r2, t;\n{}\nret;\n}}\n",
                                                 declarations, body))) {}

  std::string report(Words options = {}) const { return report_on(path_, with_launch(std::move(options))); }
  Json advice(Words options = {}) const { return kernels_of(path_, with_launch(std::move(options)))[0]; }

 private:
  static Words with_launch(Words options) {
    options.insert(options.end(), {"--block", "32"});
    if (std::ranges::count(options, "--code") == 0) options.insert(options.end(), {"--code", "ptx"});
    return options;
  }

  ScratchFolder folder_;
  std::string path_;
};

constexpr const char* kFloats = "{%f0, %f1, %f2, %f3, %f4, %f5, %f6, %f7}";
constexpr const char* kWords = "{%r4, %r5, %r6, %r7, %r8, %r9, %r10, %r11}";
constexpr const char* kColumn = "mad.lo.s32 %r3, %r1, 128, %r2; st.shared.u32 [%r3], %r1;\n";

std::string halves_by_wmma(unsigned offset, unsigned pitch) {
  return fmt::format("wmma.load.a.sync.aligned.row.m16n16k16.shared.f16 {}, [%r2+{}], {};\n", kWords, offset,
                     pitch);
}

TEST(AdviceForWmma, IsOnlyAPitchThatItTakes) {
  const std::vector<std::pair<std::string, unsigned>> accesses{
      {halves_by_wmma(0, 64), 128},
      {"wmma.load.b.sync.aligned.row.m16n16k16.shared.s8 {%r4, %r5}, [%r2], 128;", 128},
      {"wmma.load.b.sync.aligned.row.m16n16k8.shared.tf32 {%r4, %r5, %r6, %r7}, [%r2], 64;", 256},
      {fmt::format("wmma.store.d.sync.aligned.row.m16n16k16.shared.f32 [%r2], {}, 64;", kFloats), 256},
      {fmt::format("wmma.store.d.sync.aligned.col.m16n16k16.shared.f32 [%r2], {}, 64;", kFloats), 256},
      {fmt::format("wmma.load.c.sync.aligned.col.m16n16k16.shared.f32 {}, [%r2], 64;", kFloats), 256}};
  for (const auto& [access, pitch] : accesses) {
    const Json choices = PtxKernel(".shared .align 32 .b8 t[4096];", access).advice()["choices"];
    ASSERT_EQ(choices.size(), 1) << access;
    const Json& region = choices[0]["regions"][0];
    EXPECT_EQ(region["kind"], "padding") << access;
    EXPECT_EQ(region["row_bytes"], pitch) << access;
    EXPECT_EQ(region["padding_bytes"].get<int>() % 16, 0) << access;
  }
}

TEST(AdviceForWmma, KeepsATileOnAnOddRowAligned) {
  const PtxKernel kernel(".shared .align 32 .b8 t[4096];",
                         "st.shared.u32 [%r2], %r1;\n" + halves_by_wmma(0, 64) + halves_by_wmma(128, 64));
  EXPECT_EQ(kernel.advice()["choices"][0]["regions"][0]["padding_bytes"], 32);
  EXPECT_THAT(kernel.report(), AllOf(HasSubstr("from 128 bytes to 160 bytes. Give wmma the new pitch"),
                                     HasSubstr("wmma accesses t, so it can take only a pitch")));
}

TEST(AdviceForWmma, GivesTwoTilesOfOneBufferTheirOwnPitches) {
  const Json best =
      PtxKernel(".shared .align 32 .b8 t[6144];", halves_by_wmma(0, 64) + halves_by_wmma(2048, 128))
          .advice()["choices"][0];
  EXPECT_EQ(best["bank_conflicts"], 0);
  EXPECT_EQ(best["regions"][0]["row_bytes"], 128);
  EXPECT_EQ(best["regions"][1]["row_bytes"], 256);
  EXPECT_EQ(best["regions"][1]["new_origin"].get<int>() % 32, 0);
}

TEST(AdviceForWmma, KnowsItInMachineCode) {
  if (!is_on_path("nvcc")) GTEST_SKIP() << "nvcc is not on PATH";
  const Json choices =
      kernels_of("tests/advise/kernels/wmma_two_uses.cu", {"--block", "128", "--no-compile"})[0]["choices"];
  ASSERT_EQ(choices.size(), 1);
  EXPECT_EQ(choices[0]["bank_conflicts"], 0);
  EXPECT_EQ(choices[0]["compiled"], false);
  std::vector<std::array<int, 3>> pitches;
  for (const Json& region : choices[0]["regions"])
    pitches.push_back({region["use"], region["row_bytes"], region["padding_bytes"]});
  EXPECT_THAT(pitches, ElementsAre(std::array{1, 160, -16}, std::array{2, 512, 32}));

  const PtxKernel without_lines(".shared .align 32 .b8 t[4096];",
                                halves_by_wmma(0, 64) + "st.volatile.shared.u32 [%r2], %r4;");
  EXPECT_THAT(without_lines.report({"--code", "machine"}),
              AllOf(HasSubstr("Give wmma the new pitch"), Not(HasSubstr("Swizzle"))));
}

/// Eight rows of a tile by stmatrix, and the tile by a tensor copy.
std::string stored_box(unsigned row, unsigned swizzle = 0, unsigned rows = 16) {
  return fmt::format(
      "shared half t[{2}][{0} / 2]\n0 stmatrix.x1 [{0} * (lane % 8)]\n"
      "0 bulk.store t[0][0] bytes={0}*{2} row={0} swizzle={1}\n",
      row, swizzle, rows);
}

TEST(AdviceForTensorCopies, IsOneOfTheirModesWithTheBoxThatItNeeds) {
  const auto copy_after = [](const std::string& trace) {
    const Advised advised = advise_and_check(chip("hopper"), trace);
    EXPECT_EQ(advised.after.bank_conflicts, 0) << trace;
    return advised.written.substr(advised.written.find("bulk.store"));
  };
  EXPECT_EQ(copy_after(stored_box(128)), "bulk.store [0] bytes=2048 row=128 swizzle=128\n");
  EXPECT_EQ(copy_after(stored_box(64)), "bulk.store [0] bytes=1024 row=64 swizzle=64\n");
  EXPECT_EQ(copy_after(stored_box(32)), "bulk.store [0] bytes=512 row=32 swizzle=32\n");
  EXPECT_EQ(copy_after(stored_box(96)), "bulk.store [0] bytes=1536 row=96 swizzle=128\n");
  EXPECT_EQ(copy_after(stored_box(256)), "bulk.store [0] bytes=4096 row=128 swizzle=128\n");
  EXPECT_EQ(copy_after("shared float pad[32]\n0 ld.b32 pad[lane]\n0 stmatrix.x1 [128 + 128 * (lane % 8)]\n"
                       "0 bulk.store [128] bytes=1024 row=128\n"),
            "bulk.store [1024] bytes=1024 row=128 swizzle=128\n");
}

TEST(AdviceForTensorCopies, CutsAWideBoxIntoBoxesThatFollowEachOther) {
  const advise::PlacedRegion tile = advice_on(stored_box(256, 0, 48)).best_layout().layout.regions().at(0);
  for (Address row = 0; row < 48; ++row) {
    for (Address byte = 0; byte < 256; byte += 16) {
      const Address box = row / 16 * 2 + byte / 128;
      ASSERT_EQ(tile(256 * row + byte), swizzled(2048 * box + row % 16 * 128 + byte % 128, 128));
    }
  }
  EXPECT_THAT(report_on("-", {}, stored_box(256, 0, 48)),
              AllOf(HasSubstr("inner side of 64 halves, and 16 rows. So 2 copies"), Not(HasSubstr("assumed")),
                    HasSubstr("__shared__ __align__(1024) half t[48][128];")));
}

TEST(AdviceForTensorCopies, SaysWhatItAssumesOfAMapThatIsNotGiven) {
  const PtxKernel kernel(".shared .align 1024 .b8 t[4096];",
                         "mad.lo.s32 %r3, %r1, 128, %r2; st.shared.v4.u32 [%r3], {%r1, %r1, %r1, %r1};\n"
                         "ld.param.u64 %rd1, [map]; mov.u32 %r4, 0;\n"
                         "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%rd1, {%r4, %r4}], [%r2];");
  EXPECT_THAT(kernel.report(), AllOf(HasSubstr("CU_TENSOR_MAP_SWIZZLE_128B"), Not(HasSubstr("Pad")),
                                     HasSubstr("assumed to have no swizzle and an inner side of 128 bytes")));
  const Json described = kernel.advice({"--tensor-map", "0=32x32:f32"})["choices"][0];
  EXPECT_EQ(described["bank_conflicts"], 0);
  EXPECT_EQ(described["regions"][0]["descriptor"]["swizzle_bytes"], 128);
  EXPECT_EQ(described["regions"][0]["descriptor"]["assumed"], false);
}

TEST(AdviceForTensorCopies, ChangesAllTilesOfOneMapOrNone) {
  const auto left_with = [](const std::string& second) {
    return advice_on("shared half a[8][64]\nshared half b[8][64]\n0 stmatrix.x1 a[lane % 8][0]\n" + second +
                     "for i in 0..2\n0 bulk.store [1024 * i] bytes=1024 row=128\nend\n")
        .best_layout()
        .bank_conflicts;
  };
  EXPECT_EQ(left_with("0 stmatrix.x1 b[lane % 8][0]\n"), 0);
  EXPECT_EQ(left_with("0 stmatrix.x1 b[lane % 8][lane % 8 * 8]\n"), 7);
}

TEST(AdviceForTensorCopies, LeavesWhatAPlainCopyUses) {
  EXPECT_THAT(
      report_on("-", {},
                "shared half t[16][64]\n0 stmatrix.x1 t[lane % 8][0]\n0 bulk.store t[0][0] bytes=2048\n"),
      AllOf(HasSubstr("No layout that is allowed"), HasSubstr("The layout of t stays, since a bulk copy")));
}

/// Each chunk that the new descriptor names is where the map has put the old one's. Returns the modes.
std::vector<Word> expect_followed_by_wgmma(const std::vector<Tile>& tiles) {
  auto region = std::make_shared<advise::Region>(advise::Region{.end = 1 << 15});
  for (const Tile& tile : tiles) {
    region->engine_parts.push_back(advise::EngineOperand::matrix({.columns = 64, .b = tile}, false));
    region->engine_parts.back().begin = tile.start;
  }
  region->modes = mode_changes(*region);
  std::vector<Word> modes;
  for (const advise::ModeChange& change : region->modes) {
    modes.push_back(change.swizzle);
    for (const Tile& tile : tiles) {
      const Command before{.columns = 64, .b = tile};
      Instruction instruction;
      set_command(instruction, OpKind::kWgmma, before);
      advise::Layout({{region, change.map}}, 16).apply(instruction, 0);
      const Command after = command_of(instruction);
      EXPECT_EQ(after.b.swizzle, change.swizzle);
      EXPECT_EQ(fault_in(OpKind::kWgmma, after), "");
      for (unsigned chunk = 0; chunk < 8 * before.cores(); ++chunk)
        EXPECT_EQ(after.core_chunk(chunk / 8, chunk % 8),
                  change.map(before.core_chunk(chunk / 8, chunk % 8)));
    }
  }
  return modes;
}

TEST(AdviceForWgmma, HasEachOtherModeWithADescriptorThatFindsTheData) {
  EXPECT_THAT(expect_followed_by_wgmma({{0, 128, 1024}, {256, 128, 1024}}), ElementsAre(128, 64, 32));
  EXPECT_THAT(expect_followed_by_wgmma({{0, 1024, 128}, {2048, 1024, 128}}), ElementsAre(128, 64, 32));
  EXPECT_THAT(expect_followed_by_wgmma({{0, 16, 256, 32}, {2048, 16, 256, 32}}), ElementsAre(128, 64, 0));
  EXPECT_THAT(expect_followed_by_wgmma({{0, 16, 1024, 128}, {96, 16, 1024, 128}}), ElementsAre(64, 32, 0));
  EXPECT_THAT(expect_followed_by_wgmma({{0, 1024, 128, 0, 1}}), ElementsAre(128, 64, 32));
  EXPECT_THAT(expect_followed_by_wgmma({{0, 16, 1024, 128, 1}}), ElementsAre(64, 32, 0));
}

TEST(AdviceForWgmma, NamesTheDescriptorsChange) {
  // Eight lanes fill one row of 128 bytes, whose chunks lie in eight core matrices.
  const std::string trace =
      "0-3 st.b128 [128 * (tid % 8) + 16 * (tid / 8 % 8) + 1024 * (tid / 64)]\n0-3 bar\nfor k in 0..4\n"
      "0-3 wgmma n=16 b=[256 * k] b_leading=128 b_stride=1024\nend\n";
  const Advised advised = advise_and_check(chip("hopper"), trace);
  EXPECT_EQ(advised.after.bank_conflicts, 0);
  EXPECT_THAT(advised.written, HasSubstr("b=[96] b_swizzle=128"));
  EXPECT_THAT(report_on("-", {}, trace), HasSubstr("swizzle mode 1 (128B)"));
}

TEST(AdviceBesideUnmodelledTraffic, LeavesAloneWhatThatMayTouch) {
  const std::string column = "0 ld.b32 [128 * lane]\n";
  EXPECT_EQ(advice_on(column + "note lost incomplete=1").verdict(), Verdict::kNoneFound);
  EXPECT_EQ(advice_on(column + "note cut incomplete=1 placed=1").verdict(), Verdict::kFixable);

  const PtxKernel kernel(".shared .align 4 .b8 t[4096]; .shared .align 4 .b8 far[4096];",
                         fmt::format("{0} mov.u32 %r2, far;\n{0} mapa.shared::cluster.u32 %r3, %r2, 1;\n"
                                     "st.shared::cluster.u32 [%r3], %r1;",
                                     kColumn));
  EXPECT_EQ(kernel.advice({"--cluster", "2"})["choices"][0]["bank_conflicts"], 31);
  EXPECT_THAT(kernel.report({"--cluster", "2"}),
              HasSubstr("The layout of far stays, since traffic that is not modelled"));
}

TEST(AdviceWithinLimits, KeepsStaticArraysWithin48KbTogether) {
  const auto most_added = [](unsigned rest) {
    std::int64_t most = 0;
    const std::string trace = fmt::format(
        "shared float a[32][32]\nshared float b[32][32]\nshared char rest[{}]\n"
        "0 ld.b32 a[lane][0]\n0 ld.b32 b[lane][0]\n0 ld.b8 rest[0]\n",
        rest);
    const advise::KernelAdvice advice = advice_on(trace);
    EXPECT_EQ(advice.verdict(), Verdict::kFixable);
    for (const advise::Choice& choice : advice.choices) most = std::max(most, choice.layout.extra_bytes());
    return most;
  };
  EXPECT_EQ(most_added(40960), 0);
  EXPECT_EQ(most_added(40960 - 128), 128);
  EXPECT_EQ(most_added(40960 - 256), 256);
}

TEST(AdviceWithinLimits, SaysWhereDynamicMemoryNewlyNeedsTheOptIn) {
  const PtxKernel kernel(".extern .shared .align 16 .b8 t[];", kColumn);
  EXPECT_THAT(kernel.report({"--dynamic-shared", "49152"}),
              AllOf(HasSubstr("That passes 48 KB"), HasSubstr("MaxDynamicSharedMemorySize, 50688);")));
  EXPECT_THAT(kernel.report({"--dynamic-shared", "4096"}), Not(HasSubstr("opt")));
}

TEST(AdviceWithinLimits, CountsRegistersInResidentBlocks) {
  EXPECT_EQ(advice_on("kernel k registers=128\nblock 256 shared=4096\n0 ld.b32 [128 * lane]\n")
                .best_layout()
                .resident_blocks,
            2);
}

TEST(Snippet, DrawsNoWordOfAPadThatItDrops) {
  const advise::KernelAdvice advice = advice_on(
      "shared float s[16][17]\n0-7 st.b32 s[tid / 16][tid % 16]\n0-7 ld.b32 s[tid % 16][tid / 16]\n");
  const advise::Choice& best = advice.best_layout();
  const advise::BankPicture after =
      compare(chip("hopper").parameters(), *advice.profile, best, best.layout.regions().at(0)).after;
  ASSERT_FALSE(after.lines.empty());
  for (const advise::BankPicture::Line& line : after.lines) {
    for (const auto& cell : line.cells) EXPECT_NE(cell.value().offset % 68, 64);
  }
}

TEST(Snippet, KeepsTheArraysAlignment) {
  const advise::Region tile{.end = 4096, .array = {"t", 0, 4096, "float", 4, {32, 32}, "", 128}};
  EXPECT_EQ(code_for(tile, {0, {128, 4}}).declaration, "__shared__ __align__(128) float t[32][32 + 1];");
}

TEST(Snippet, SaysWhereItAppliesAndThatItWasNotCompiled) {
  EXPECT_THAT(
      report_on(
          "-", {},
          "shared float t[32][32]\n0 st.b32 t[0][lane]\n0 st.b32 t[1][lane]\n0 bar\n0 ld.b32 t[lane][0]\n"),
      AllOf(HasSubstr("Not compiled"), HasSubstr("Pad each row of t by 1 float."), HasSubstr(":2-3, 5.")));
  EXPECT_THAT(
      report_on(
          "-", {},
          "-kernel name = k\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n-shmem = 4096\n#traces format\n"
          "0 0 0 0 0010 ffffffff 0 STS 0 4 1 0x0 4 0\n0 0 0 0 0a20 ffffffff 1 R2 LDS 1 R2 4 1 0x0 128 0\n"
          "0 0 0 0 0a30 ffffffff 0 EXIT 0 0 0\n"),
      HasSubstr("accessed at PC 0x0010, PC 0x0a20."));
}

TEST(Snippet, IsDroppedIfItMakesTheLaunchSlower) {
  // Two blocks fill the SM, and they wait for results far longer than for the banks.
  const std::string trace =
      "grid 2640\nblock 32 shared=115712\n0 ld.b32 [252]\nfor i in 0..40\n0 ld.b32 [8 * lane] dep=1\nend\n";
  const Json kernel = Json::parse(report_on("-", {"--estimate", "--format", "json"}, trace))["kernels"][0];
  EXPECT_EQ(kernel["slower_choices"], 1);
  ASSERT_EQ(kernel["choices"].size(), 1);
  EXPECT_EQ(kernel["choices"][0]["resident_blocks"], 2);
}

/// Stores 32 rows of floats, and loads a column.
std::string use_of_rows(unsigned columns) {
  return fmt::format(
      "for i in 0..{0}\n0 st.b32 pool[32 * i + lane] data=[32 * i + lane + {0}]\nend\n0-1 bar\n"
      "1 ld.b32 pool[{0} * lane]\n1 ld.b32 pool[{0} * (lane / 4) + lane % 4]\n",
      columns);
}

std::string two_uses(const std::string& between, const std::string& after = "") {
  return "shared float pool[2048]\n" + use_of_rows(32) + between + use_of_rows(48) + after;
}

/// Fails the test unless the advised trace loads the same values, and costs what was predicted.
std::vector<unsigned> uses_in(const std::string& trace) {
  const advise::Advice advice = advise::advise(chip("hopper"), *input_of(trace));
  std::ostringstream written;
  write_trace(*with_best_layouts(input_of(trace), advice), written, TraceDetail::kAccessesOnly);
  const ListedResult after = run_text(chip("hopper"), written.str());
  EXPECT_TRUE(values_of(after) == values_of(run_text(chip("hopper"), trace)));
  const advise::Choice& best = advice.kernels.at(0).best_layout();
  EXPECT_EQ(after.totals.wavefronts, best.wavefronts);
  EXPECT_EQ(after.totals.cycles, best.cycles);
  std::set<unsigned> uses;
  for (const advise::PlacedRegion& placed : best.layout.regions()) uses.insert(placed.region->use);
  return {uses.begin(), uses.end()};
}

TEST(ReusedBuffer, GetsALayoutForEachUse) {
  EXPECT_THAT(uses_in(two_uses("0-1 bar\n")), ElementsAre(1, 2));
  EXPECT_THAT(uses_in("shared float pool[2048]\nfor n in 0..3\n" + use_of_rows(32) + "0-1 bar\n" +
                      use_of_rows(48) + "0-1 bar\nend\n"),
              ElementsAre(1, 2));
  EXPECT_THAT(report_on("-", {}, two_uses("0-1 bar\n")),
              AllOf(HasSubstr("use 1 of pool"), HasSubstr("use 2 of pool")));
}

TEST(ReusedBuffer, IsOneUseWhileItsDataMayBeNeeded) {
  EXPECT_THAT(uses_in(two_uses("0-1 bar\n", "0 ld.b32 pool[2047]\n")), ElementsAre(0, 1, 2));
  EXPECT_THAT(uses_in("shared float pool[2048]\n" + use_of_rows(48) + "0-1 bar\n" + use_of_rows(32) +
                      "0 ld.b32 pool[1500]\n"),
              ElementsAre(0));
  EXPECT_THAT(uses_in("block 96\n" + two_uses("0-1 bar id=1 warps=2\n")), ElementsAre(0));
  const std::string copy = "0 bulk.store pool[0] bytes=16\n0 bulk.commit_group\n";
  EXPECT_THAT(uses_in(two_uses(copy + "0-1 bar\n")), testing::IsEmpty());
  EXPECT_THAT(uses_in(two_uses(copy + "0 bulk.wait_group\n0-1 bar\n")), ElementsAre(1, 2));
}

TEST(ReusedBuffer, IsOneUseIfHalfAWordStays) {
  const auto uses_with = [](const std::string& stores) {
    const std::string trace =
        "0 st.b32 [4 * lane]\n0 bar\n0 ld.b32 [4 * lane]\n0 bar\n" + stores + "0 ld.b32 [4 * lane]\n";
    const auto profile = advise::read_profiles(chip("hopper").parameters(), *input_of(trace), 1, 0, {}).at(0);
    return uses_of(regions_of(*profile).at(0), *profile).size();
  };
  EXPECT_EQ(uses_with("0 st.b16 [4 * lane]\n"), 0);
  EXPECT_EQ(uses_with("0 st.b16 [4 * lane]\n0 st.b16 [4 * lane + 2]\n"), 2);
}

TEST(ReusedBuffer, FreesAnEpilogueFromTheModeOfTheOperandsBeforeIt) {
  const std::string trace =
      "shared half pool[4100]\n0 mbarrier.init [8192] count=1\n0-3 bar\n0 mbarrier.arrive [8192] bytes=8192\n"
      "0 bulk.load [0] bytes=8192 row=128 swizzle=128 mbarrier=[8192]\n0-3 mbarrier.wait [8192]\n"
      "0-3 wgmma n=64 b=[0] b_swizzle=128 b_stride=1024\n0-3 wgmma.commit_group\n0-3 wgmma.wait_group\n0-3 "
      "bar\n"
      "for i in 0..4\n0-3 st.b128 [64 * tid + 16 * i]\nend\n0-3 bar\n0 bulk.store [0] bytes=8192 row=64\n";
  EXPECT_THAT(uses_in(trace), ElementsAre(0, 1, 2));
  const advise::KernelAdvice advice = advice_on(trace);
  EXPECT_EQ(advice.verdict(), Verdict::kFixable);
  EXPECT_TRUE(advice.best_layout().layout.regions().at(0).map.is_identity());
}

TEST(ReusedBuffer, LoadsTheSameValuesInRandomKernels) {
  std::minstd_rand random;
  unsigned reused = 0;
  for (unsigned round = 0; round < 12; ++round) {
    std::string trace = "shared float pool[1024]\n";
    for (unsigned step = 0; step < 3; ++step) {
      const std::string place =
          fmt::format("pool[{} + {} * lane + warp]", random() % 64, 2 * (1 + random() % 12));
      trace +=
          fmt::format("0-1 st.b32 {0} data=[tid + {1}]\n0-1 bar\n0-1 ld.b32 {0}\n", place, 100 * step + 1);
      if (random() % 4 == 0) trace += fmt::format("0 ld.b32 pool[{} + lane]\n", random() % 512);
      trace += "0-1 bar\n";
    }
    SCOPED_TRACE(trace);
    reused += uses_in(trace).back() != 0 ? 1 : 0;
  }
  EXPECT_GT(reused, 0);
}

TEST(Advise, CountsCopiesByTheirGlobalAddressesToo) {
  const Advised advised = advise_and_check(chip("hopper"),
                                           "for i in 0..4\n0 cp.async.cg.b128 [16 * lane] from=[4096 * (lane "
                                           "/ 4) + 16 * (lane % 4) + 128 * i]\nend\n"
                                           "0 ldmatrix.x1 [64 * (lane % 8)]\n");
  EXPECT_EQ(advised.kernel().current.wavefronts, advised.before.wavefronts);
  EXPECT_EQ(advised.kernel().profile->patterns.size(), 2);
}

/// Five kernels whose launches differ in their conflicts and their repeats.
class AdviceOnLaunches : public testing::Test {
 protected:
  AdviceOnLaunches() {
    std::string ptx = ".version 8.0\n.target sm_90\n.address_size 64\n.shared .align 4 .b8 t[4096];\n";
    std::string list = "version = 1\n";
    const auto launch = [&](const std::string& kernel, unsigned repeat) {
      list += fmt::format(
          "[[launch]]\nname = 'n{}'\ncode = 'k.ptx'\nkernel = '{}'\nblock = 32\ngrid = 4224\nrepeat = {}\n",
          list.size(), kernel, repeat);
    };
    for (const auto& [name, stride, repeat] : {std::tuple("clean", 4, 1000),
                                               {"once", 128, 1},
                                               {"often", 128, 20},
                                               {"twice", 128, 15},
                                               {"rare", 128, 2}}) {
      ptx += fmt::format(
          ".visible .entry {}() {{\n.reg .b32 %r<4>;\nmov.u32 %r1, %tid.x; mov.u32 %r2, t;\n"
          "mad.lo.s32 %r3, %r1, {}, %r2;\n",
          name, stride);
      for (int store = 0; store < 8; ++store) ptx += "st.volatile.shared.u32 [%r3], %r1;\n";
      ptx += "ret;\n}\n";
      launch(name, repeat);
    }
    launch("twice", 15);
    folder_.write("k.ptx", ptx);
    folder_.write("app.launches", list);
  }

  ScratchFolder folder_;
  std::string path_ = folder_.path("app.launches");
};

TEST_F(AdviceOnLaunches, RanksKernelsByTheTimeThatAllTheirLaunchesLose) {
  const Json kernels = kernels_of(path_, {"--code", "ptx"});
  std::vector<int> ranks;
  for (const Json& kernel : kernels) ranks.push_back(kernel["rank"]);
  EXPECT_THAT(ranks, ElementsAre(5, 4, 2, 1, 3));
  EXPECT_NEAR(kernels[3]["conflict_microseconds"], 30 * kernels[1]["conflict_microseconds"].get<double>(),
              1e-6);
  EXPECT_TRUE(kernels[1]["choices"][0].contains("estimate"));
}

TEST_F(AdviceOnLaunches, TellsInFullOnlyOfTheFirstFew) {
  EXPECT_THAT(report_on(path_, {"--code", "ptx"}),
              AllOf(testing::ContainsRegex(
                        "1. twice.*2. often.*3. rare.*4. once.*Kernel twice.*Kernel often.*Kernel rare"),
                    Not(HasSubstr("Kernel once")), HasSubstr("1 kernel without conflicts")));
  EXPECT_THAT(report_on(path_, {"--code", "ptx", "--no-estimate", "--top", "all"}),
              testing::ContainsRegex("no estimates.*Kernel twice.*Kernel once.*Kernel clean"));
}

}  // namespace
}  // namespace smemsim::test
