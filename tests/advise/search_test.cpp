#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "src/advise/code.h"
#include "tests/advise/advised.h"

namespace smemsim::test {
namespace {

using advise::Family;
using advise::Verdict;

/// 32 rows, written by rows and read by columns, with no array named.
std::string transpose(unsigned bytes, unsigned columns, unsigned start = 0) {
  return fmt::format(
      "for i in 0..{1} step 4\n 0-3 st.b{3} [{2} + {0} * (32 * i + tid)] data=[32 * i + tid]\n end\n 0-3 "
      "bar\n"
      "for i in 0..{1} step 4\n 0-3 ld.b{3} [{2} + {0} * ({1} * lane + i + warp)]\n end\n",
      bytes, columns, start, 8 * bytes);
}

/// 32 rows of halves, filled by 128-bit stores and read in 16x16 fragments.
std::string half_tile(unsigned row_bytes, unsigned start = 0) {
  return fmt::format(
      "for i in 0..{0} step 16\n 0 st.b128 [{1} + 32 * i + 16 * lane] data=[2 * i + lane]\n end\n"
      "for row in 0..32 step 16\n for i in 0..{0} step 32\n"
      " 0 ldmatrix.x4 [{1} + {0} * (row + lane % 16) + i + lane / 16 * 16]\n end\n end\n",
      row_bytes, start);
}

Advised expect_fixed(const Config& config, const std::string& trace) {
  SCOPED_TRACE(config.name() + '\n' + trace);
  Advised advised = advise_and_check(config, trace);
  EXPECT_GT(advised.before.bank_conflicts, 0);
  EXPECT_EQ(advised.after.bank_conflicts, 0);
  return advised;
}

advise::Code code_of(const advise::PlacedRegion& placed) { return code_for(*placed.region, placed.map); }

TEST(Advise, FixesTransposesOfAnyRowLengthAndStart) {
  for (const unsigned bytes : {4, 8}) {
    for (const unsigned columns : {16, 24, 32, 40, 48, 64})
      expect_fixed(chip("ada"), transpose(bytes, columns));
    expect_fixed(chip("ada"), transpose(bytes, 32, 5 * bytes));
    expect_fixed(chip("ada"), transpose(bytes, 48, 1000));
  }
}

TEST(Advise, FixesATransposeOnEveryChip) {
  for (const std::string& arch : shipped_architectures()) expect_fixed(chip(arch), transpose(4, 32));
  for (const char* banks : {"banks.count=8", "banks.count=16", "banks.count=64", "banks.width_bytes=16"}) {
    expect_fixed(chip("ada", {banks}), transpose(4, 32));
  }
  expect_fixed(chip("ada", {"banks.count=33"}), transpose(4, 44));
}

TEST(Advise, FixesWhatAHashOrASecondPortLeaves) {
  expect_fixed(chip("ada", {"banks.ports=2"}), transpose(4, 32));
  expect_fixed(chip("ada", {"banks.hash=xor"}), transpose(4, 33));
  expect_fixed(chip("ada", {"banks.hash=xor"}), half_tile(128));
  expect_fixed(chip("ada", {"banks.hash=0x484+0x908+0x210+0x1a0+0xc40"}),
               "0 ld.b32 [128 * lane]\n0 ld.b32 [132 * lane]\n0 ld.b32 [16 * lane]\n0 ld.b32 [4 * lane]");
}

TEST(Advise, FixesHalfTilesReadByLdmatrix) {
  for (const unsigned row_bytes : {32, 64, 96, 128, 160, 192, 256})
    expect_fixed(chip("ada"), half_tile(row_bytes));
  EXPECT_EQ(code_of(expect_fixed(chip("ada"), half_tile(128)).changes().at(0)).cute,
            "cute::Swizzle<3, 4, 3>");
}

TEST(Advise, FixesEightFloatsAThread) {
  expect_fixed(chip("ada"),
               "0-3 st.b128 [32 * tid]\n0-3 st.b128 [32 * tid + 16] data=[tid + 500]\n0-3 bar\n"
               "for i in 0..8\n 0-3 ld.b32 [4 * (128 * i + tid)]\n end\n");
}

TEST(Advise, FixesATreeScan) {
  expect_fixed(
      chip("ada"),
      "0-15 st.b32 [4 * tid]\n0-15 st.b32 [4 * (tid + 512)]\n"
      "for d in 1..1024 step *2\n 0-15 bar\n if tid < 512 / d\n"
      " 0-15 ld.b32 [4 * (d * (2 * tid + 1) - 1)]\n 0-15 st.b32 [4 * (d * (2 * tid + 2) - 1)]\n end\n end\n");
}

TEST(Advise, SpreadsBytesWhereOnlyOneWordIsBroadcast) {
  expect_fixed(chip("tesla"), "0-7 st.b8 [tid]\n0-7 ld.b8 [tid]\n");
}

TEST(Advise, TellsUnnamedTilesApart) {
  const Advised advised =
      expect_fixed(chip("ada"), half_tile(32) + half_tile(256, 1024) + transpose(4, 32, 9220));
  std::vector<std::string> types;
  for (const advise::PlacedRegion& placed : advised.changes()) types.push_back(code_of(placed).cute);
  EXPECT_EQ(types, (std::vector<std::string>{"cute::Swizzle<1, 4, 3>", "cute::Swizzle<3, 4, 4>",
                                             "cute::Swizzle<5, 2, 5>"}));
}

TEST(Advise, FindsAnXorMapWhereNoPaddingOrSwizzleWill) {
  const Advised advised =
      expect_fixed(chip("ada"),
                   "0-31 st.b32 [4 * tid]\n0-31 bar\n0-31 ld.b32 [128 * lane + 4 * warp]\n"
                   "0 ld.b32 [128 * (lane / 8) + 4 * (lane % 8)]\n"
                   "0 ld.b32 [128 * (lane / 2) + 4 * (lane % 2)]\n");
  EXPECT_EQ(family_of(advised.changes().at(0).map), Family::kXor);
}

TEST(Advise, FindsARarePatternAmongManyCommonOnes) {
  expect_fixed(chip("ada"),
               "for n in 0..4\n for i in 0..300\n 0 ld.b32 [128 * i + 4 * lane]\n end\n end\n"
               "0 ld.b32 [1024 * lane]\n");
}

TEST(Advise, KeepsVectorsWholeEvenIfConflictsRemain) {
  const Advised advised =
      advise_and_check(chip("ada"), "0-7 st.b128 [16 * tid]\n0-7 bar\n0 ld.b32 [128 * lane]\n");
  EXPECT_EQ(advised.kernel().verdict(), Verdict::kReducible);
  EXPECT_EQ(advised.after.bank_conflicts, 3);  // 32 first words of vectors can lie in only 8 banks
}

constexpr const char* kNamedTranspose = R"(
    block 256
    shared float tile[32][32]
    shared float rest[{}]
    0 st.b32 rest[lane]
    for i in 0..32
      0 st.b32 tile[i][lane] data=[32 * i + lane]
      0 ld.b32 tile[lane][i]
    end
    0 ld.b32 rest[lane])";

TEST(Advise, PadsADeclarationAndMovesWhatFollows) {
  const Advised advised = expect_fixed(chip("ada"), fmt::format(kNamedTranspose, 32));
  const advise::Layout& layout = advised.kernel().best_layout().layout;
  EXPECT_EQ(code_of(layout.regions().at(0)).declaration, "__shared__ float tile[32][32 + 1];");
  EXPECT_EQ(layout.regions().at(1).shift, 128);
  EXPECT_EQ(layout.extra_bytes(), 128);
}

TEST(Advise, SwizzlesWherePaddingCostsABlockOrDoesNotFit) {
  const Advised half_full = expect_fixed(chip("fermi"), fmt::format(kNamedTranspose, (24576 - 4096) / 4));
  EXPECT_EQ(code_of(half_full.changes().at(0)).subscripts, "tile[row][col ^ (row & 31)]");
  EXPECT_EQ(half_full.kernel().choices.at(0).resident_blocks, 2);
  EXPECT_EQ(half_full.kernel().choices.at(1).resident_blocks, 1);
  const Advised full = expect_fixed(chip("fermi"), fmt::format(kNamedTranspose, (49152 - 4096) / 4));
  for (const advise::Choice& choice : full.kernel().choices) EXPECT_EQ(choice.layout.extra_bytes(), 0);
}

/// A tile that is stored two rows at a time, and loaded two columns at a time.
constexpr const char* kPaddedTwoRows =
    "shared float s[16][17]\n0-7 st.b32 s[tid / 16][tid % 16]\n0-7 bar\n0-7 ld.b32 s[tid % 16][tid / 16]\n";

TEST(Advise, DropsAPadThatASwizzleBeats) {
  const Advised advised = expect_fixed(chip("hopper"), kPaddedTwoRows);
  EXPECT_EQ(advised.kernel().best_layout().layout.extra_bytes(), -64);
  EXPECT_EQ(code_of(advised.changes().at(0)).declaration, "__shared__ float s[16][16];");
  EXPECT_EQ(code_of(advised.changes().at(0)).subscripts, "s[row][col ^ (row & 14)]");
}

TEST(Advise, ShortensAPadAndMovesWhatFollowsDown) {
  const Advised advised =
      expect_fixed(chip("hopper"),
                   "shared half a[16][80]\nshared float b[32]\n0 st.b32 b[lane]\n0-3 st.b128 a[tid / 8][tid "
                   "% 8 * 8]\n0-3 bar\n"
                   "0-3 ldmatrix.x4 a[lane % 16][16 * warp + lane / 16 * 8]\n0 ld.b32 b[lane]\n");
  EXPECT_EQ(code_of(advised.changes().at(0)).declaration, "__shared__ __align__(16) half a[16][72];");
  EXPECT_EQ(advised.kernel().best_layout().layout.regions().at(1).shift, -256);
}

TEST(Advise, TakesNoUnusedPartOfATileForAPad) {
  const Advised advised = expect_fixed(chip("hopper"), "shared float t[32][32]\n0 ld.b32 t[lane][0]\n");
  for (const advise::Choice& choice : advised.kernel().choices) EXPECT_GE(choice.layout.extra_bytes(), 0);
}

std::string first_members(const std::string& type) {
  return "shared " + type +
         " p[32][32]\n0-31 st.b32 p[lane][warp].x\n0-31 bar\n0-31 ld.b32 p[warp][lane].x\n";
}

TEST(Advise, KeepsElementsWholeWhereOnlyOneMemberIsUsed) {
  for (const std::string type : {"float2", "float3", "float4"}) {
    const Advised advised = advise_and_check(chip("ada"), first_members(type));
    EXPECT_EQ(code_of(advised.changes().at(0)).declaration, "__shared__ " + type + " p[32][32 + 1];");
    // Whole elements of three words visit every bank, and those of two or four do not.
    EXPECT_EQ(advised.kernel().partly_used_arrays.empty(), type == "float3");
    for (const advise::Choice& choice : advised.kernel().choices)
      EXPECT_TRUE(code_of(choice.layout.regions().at(0)).on_elements) << type;
  }
}

TEST(Advise, PadsInsideALargeStructButPrintsNoDeclarationForThat) {
  const Advised advised =
      expect_fixed(chip("ada"), "region t offset=0 bytes=4096 type=Tile element_bytes=4096 extents=1\n" +
                                    transpose(4, 32));
  ASSERT_EQ(advised.kernel().choices.size(), 2);
  for (const advise::Choice& choice : advised.kernel().choices)
    EXPECT_EQ(code_of(choice.layout.regions().at(0)).declaration, "");
}

TEST(Advise, TreatsArraysThatOneAccessTouchesAsOne) {
  const Advised advised = expect_fixed(chip("ada"),
                                       "region a offset=0 bytes=128\nregion b offset=128 bytes=0\n0 st.b32 "
                                       "[4 * (lane / 2) + 128 * (lane % 2)]\n"
                                       "0 ld.b32 [4 * lane]\n0 ld.b32 [128 + 4 * lane]\n");
  EXPECT_EQ(advised.changes().at(0).region->array.name, "a, b");
}

TEST(Advise, GivesEachKernelOneLayoutForAllItsLaunches) {
  const Advised advised = expect_fixed(chip("ada"), "kernel a\n0 ld.b32 [8 * lane]\nkernel b\n" +
                                                        half_tile(64) + "kernel a\n0 ld.b32 [128 * lane]\n");
  ASSERT_EQ(advised.advice.kernels.size(), 2);
  EXPECT_EQ(advised.kernel().profile->launches, (std::vector<std::size_t>{0, 2}));
}

TEST(Advise, OffersTheOtherBankModeButWritesALayout) {
  const std::string trace = "0 st.b32 [8 * lane + 4]\n0 ld.b32 [8 * lane + 132]\n";
  const Advised advised = expect_fixed(chip("kepler"), trace);
  EXPECT_EQ(advised.kernel().choices.at(0).bank_mode, 8);
  EXPECT_EQ(advised.kernel().choices.at(0).bank_conflicts, 0);
  EXPECT_FALSE(expect_fixed(chip("fermi"), trace).kernel().choices.at(0).bank_mode);
}

TEST(Advise, SaysWhenThereIsNothingToDo) {
  EXPECT_EQ(advise_and_check(chip("ada"), "0 ld.b128 [16 * lane]").kernel().verdict(), Verdict::kClean);
  const Advised atomics =
      advise_and_check(chip("ada"), "0 ld.b32 [4 * lane]\n0 atom.add.u32 [4 * (lane % 4)]");
  EXPECT_EQ(atomics.kernel().verdict(), Verdict::kUnavoidable);
  EXPECT_EQ(atomics.kernel().unavoidable_conflicts, 7);
  EXPECT_EQ(atomics.kernel().unavoidable_at.line, 2);
  EXPECT_EQ(advise_and_check(chip("ada"), "0 st.b128 [16 * lane]\n0 ld.b32 [16 * lane]").kernel().verdict(),
            Verdict::kNoneFound);
}

TEST(Advise, SaysWhenConflictsCostNoCycles) {
  const std::string conflict = "0 ld.b32 [8 * lane]\n";
  EXPECT_FALSE(advise_and_check(chip("ada"), conflict).kernel().conflicts_are_free());
  EXPECT_TRUE(advise_and_check(chip("ada"), conflict + "0 ld.b32 [0] gap=500").kernel().conflicts_are_free());
}

TEST(Advise, CountsAllOfALongTraceButSimulatesItsStart) {
  const auto advise_on = [](const std::string& barrier) {
    const std::string trace =
        "for i in 0..1000\n 0-1 ld.b32 [8 * lane]\n 0 ld.b32 [0]\n 0-1 " + barrier + "\n end\n";
    return advise::advise(chip("ada"), *input_of(trace), {.simulated_accesses = 100}).kernels.at(0);
  };
  const advise::KernelAdvice cut = advise_on("bar");
  EXPECT_EQ(cut.current.wavefronts, 5000);
  EXPECT_EQ(cut.choices.at(0).wavefronts, 3000);
  EXPECT_LT(cut.profile->excerpt.accesses, 300);
  EXPECT_TRUE(advise_on("bar id=1 warps=2").is_simulated_whole());
}

TEST(Advise, NeverHarmsARandomTrace) {
  std::minstd_rand random;
  const std::vector<Config> chips{chip("tesla"), chip("kepler"), chip("hopper"),
                                  chip("ada", {"banks.count=31"}),
                                  chip("ada", {"banks.addressing=single-row"})};
  for (unsigned round = 0; round < 40; ++round) {
    std::string trace;
    for (unsigned line = 0; line < 6; ++line) {
      const unsigned bytes = 1U << random() % (2 + round % 4);
      const unsigned start = random() % 8000 / bytes;
      const unsigned stride = random() % 12;
      trace += fmt::format("0 {}.b{} [{} * ({} + lane * {})]\n", line % 2 == 0 ? "st" : "ld", 8 * bytes,
                           bytes, start, stride);
    }
    SCOPED_TRACE(trace);
    const Advised advised = advise_and_check(chips[round % chips.size()], trace);
    EXPECT_LE(advised.after.wavefronts, advised.before.wavefronts);
  }
}

}  // namespace
}  // namespace smemsim::test
