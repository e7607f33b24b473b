#include <gmock/gmock.h>

#include "tests/native/listing.h"
#include "tests/native/reading.h"

namespace smemsim::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

/// The address in each instruction's first active lane.
std::vector<Address> first_addresses(const std::string& text, unsigned warp = 0,
                                     const Definitions& definitions = {}) {
  std::vector<Address> addresses;
  for (const Instruction& access : read_warp(text, warp, definitions)) {
    addresses.push_back(access.address[lowest_lane(access.active)]);
  }
  return addresses;
}

std::vector<LaneMask> masks(const std::string& text, unsigned warp = 0) {
  std::vector<LaneMask> active;
  for (const Instruction& access : read_warp(text, warp)) active.push_back(access.active);
  return active;
}

std::string only(const std::string& text) { return listing(read_warp(text).at(0)); }

BlockInfo first_block(const std::string& text) {
  return open_trace(text)->next_kernel()->next_block()->info();
}

TEST(TraceLines, ListGivesEachLaneAnAddress) {
  const Instruction load =
      read_warp("# first\n0 ld.b32 0 4 - 0x10" + repeated(" -", 27) + " 64 dep=1 gap=3").at(0);
  EXPECT_EQ(listing(load), "ld.b32 dep 1 gap 3 0@0 1@4 3@16 31@64");
  EXPECT_EQ(load.line, 2);
  EXPECT_THAT(masks("0 ld.b32" + repeated(" -", 32)), ElementsAre(0));
}

TEST(TraceLines, EachWarpRunsItsOwnLinesInOrder) {
  const std::string text =
      "1 ld.b32 [4]\n0-2 ld.b32 [4 * tid]\nfor i in 0..2\n4,1 ld.b32 [i + warp]\nend\n1 ld.b32 [8]";
  EXPECT_THAT(first_addresses(text, 1), ElementsAre(4, 128, 1, 2, 8));
  EXPECT_THAT(first_addresses(text, 3), IsEmpty());
  EXPECT_EQ(first_block(text).warps, 5);
}

TEST(TraceLines, TypedAsPeopleTypeThemReadLikeCleanOnes) {
  const std::string clean =
      only("0 st.b128 " + lane_list(0, 16) + " data=" + lane_list(1, 1, ",") + " dep=1");
  for (const std::string& typed : {
           "\xEF\xBB\xBF\r\n\t0\tst.b128\t" + lane_list(0, 16, "\t") + "\tdata=" + lane_list(1, 1, ", ") +
               " dep=1\r\n",
           "0, st.b128, " + lane_list(0, 16, ",") + ", data = " + lane_list(1, 1) + ", dep = 1,",
           "0 st.b128 [" + lane_list(0, 16, ", ") + "] dep=1 data=[" + lane_list(1, 1, ", ") + "]",
           std::string("BLOCK 32\nALL ST.B128 [0X10U * THREADIDX.X] DATA=LANE+1 DEP=1# comment"),
           std::string("// note\n0 - 0 st.shared.v4.f32[16*tid] data=1 + lane dep=1; // so"),
           std::string("__shared__ float4 v[32];\n0 st.b128 &v[lane] data=lane + 1 if 1 dep=1;"),
       }) {
    EXPECT_EQ(only(typed), clean) << typed;
  }
}

TEST(TraceLines, DataIsLittleEndianAndUpTo128Bits) {
  const std::string rest = repeated(",0", 30);
  const Instruction wide =
      read_warp("0 st.b128 [0] data=0x00000004000000030000000200000001,18446744073709551616" + rest).at(0);
  for (unsigned word = 0; word < 4; ++word) EXPECT_EQ(wide.data[word][0], word + 1);
  EXPECT_EQ(wide.data[2][1], 1);
  EXPECT_EQ(read_warp("0 st.b128 [0] data={1, 2, lane, 4}").at(0).data[2][7], 7);
  EXPECT_EQ(read_warp("0 st.b32 [0] data={lane, -1}").at(0).data[0][7], 0xffff0007);
  EXPECT_EQ(read_warp("0 st.b8 [0] data=-2").at(0).data[0][0], 0xfe);
  EXPECT_EQ(read_warp("0 st.b128 [0] data=-2").at(0).data[3][0], 0xffffffff);
  EXPECT_FALSE(read_warp("0 st.b32 [0]").at(0).has_data);
}

TEST(TraceLines, CasFillsInTheOperandThatIsLeftOut) {
  EXPECT_EQ(only("0 atom.cas.b32 [0] compare=7"), only("0 atom.cas.b32 [0] data=tid compare=7"));
  const std::vector<Instruction> swaps = read_warp("0 atom.cas.b64 [0] compare=7\n0 atom.cas.b64 [0] data=3");
  EXPECT_EQ(swaps.at(0).compare[0][5], 7);
  EXPECT_EQ(swaps.at(1).compare[0][5], 0);
}

TEST(TraceLines, MatrixTakesAddressesFromItsRowsAndDataFromAllLanes) {
  const Instruction store = read_warp("shared half m[8][8]\n0 stmatrix.x1 m[lane][0] data=lane").at(0);
  EXPECT_EQ(store.active, 0xff);
  EXPECT_EQ(store.data[0][31], 31);
}

TEST(TraceLines, BarriersHaveAnIdAndAWarpCount) {
  EXPECT_EQ(only("0 bar"), "bar dep 0 gap 0 id 0 of 0");
  EXPECT_EQ(only("0 bar.arrive id=3 warps=2 dep=1"), "bar.arrive dep 1 gap 0 id 3 of 2");
  EXPECT_EQ(only("0 bar.sync 3, 64;"), "bar dep 0 gap 0 id 3 of 2");
}

TEST(TraceLanguage, DefinitionsOverrideParams) {
  const std::string text = "param N = 4\nparam M = 2 * N\n0 ld.b32 [N + M]";
  EXPECT_THAT(first_addresses(text), ElementsAre(12));
  EXPECT_THAT(first_addresses(text, 0, {{"N", "1 << 3"}}), ElementsAre(24));
  EXPECT_THAT(first_addresses(text, 0, {{"M", "0"}}), ElementsAre(4));
}

TEST(TraceLanguage, ThreadsFillWarpsAlongXFirstAndTheLastWarpMayBePartial) {
  const std::string text = "block 5, 4, 2\nall ld.b8 [100 * threadIdx.z + 10 * threadIdx.y + threadIdx.x]";
  const Instruction second = read_warp(text, 1).at(0);
  EXPECT_EQ(second.active, 0xff);
  EXPECT_EQ(second.address[0], 122);
  EXPECT_EQ(second.address[7], 134);
  EXPECT_EQ(read_warp(text).at(0).address[21], 101);
  EXPECT_THAT(first_addresses("block 8 4\n0 ld.b8 [(threadIdx.x - 1) % blockDim.x + blockDim.y]"),
              ElementsAre(11));
}

TEST(TraceLanguage, ArraysAreLaidOutInOrderAndAligned) {
  const std::string text =
      "shared unsigned char flags[3]\nshared float3 points[2], one\nshared half tile[2][8] align=128\n"
      "shared long long alias[2] offset=8\n0 ld.b32 points[1].z\n0 ld.b32 one\n0 ld.b128 tile[1][0]\n0 "
      "ld.b64 alias[1]";
  EXPECT_THAT(first_addresses(text), ElementsAre(24, 28, 144, 16));
  EXPECT_THAT(listing(*open_trace(text)), HasSubstr("array tile|128|32|half|2|[2][8]\n"));
  EXPECT_EQ(first_block(text).shared_bytes, 160);
  EXPECT_EQ(first_block(text + "\n0 ld.b32 [0]").shared_bytes, std::nullopt);
  EXPECT_EQ(first_block("block 32 shared=4096\n" + text).shared_bytes, 4096);
}

TEST(TraceLanguage, LoopsStopShortOfTheirBound) {
  const auto counts = [](const std::string& range) {
    return first_addresses("for i in " + range + "\n0 ld.b8 [i]\nend");
  };
  EXPECT_THAT(counts("0..3"), ElementsAre(0, 1, 2));
  EXPECT_THAT(counts("1..18 step 8"), ElementsAre(1, 9, 17));
  EXPECT_THAT(counts("4..-1 step -2"), ElementsAre(4, 2, 0));
  EXPECT_THAT(counts("1..16 step *2"), ElementsAre(1, 2, 4, 8));
  EXPECT_THAT(counts("8..0 step /2"), ElementsAre(8, 4, 2, 1));
  EXPECT_THAT(counts("3..3"), IsEmpty());
  EXPECT_THAT(first_addresses("for i in 0..3\nlet row = 10 * i\nfor j in 0..i\n0 ld.b8 [row + j]\nend\nend"),
              ElementsAre(10, 20, 21));
}

TEST(TraceLanguage, ALoopThatStepsTheWrongWayGetsANote) {
  const auto notes = [](const std::string& range) {
    return open_trace("for i in " + range + "\n0 bar\nend")->next_kernel()->notes().size();
  };
  for (const char* range : {"8..0", "0..8 step -1", "1..8 step /2", "8..1 step *2"})
    EXPECT_EQ(notes(range), 1) << range;
  for (const char* range : {"0..0", "8..0 step -1", "8..0 step /2", "lane..4"})
    EXPECT_EQ(notes(range), 0) << range;
}

TEST(TraceLanguage, LanesLeaveALoopOneByOne) {
  const std::string text = "for i in lane..68 step 32\n0 ld.b8 [i]\nend\n0 ld.b8 [0]";
  EXPECT_THAT(masks(text), ElementsAre(kAllLanes, kAllLanes, 0xf, kAllLanes));
  EXPECT_EQ(read_warp(text).at(2).address[3], 67);
  EXPECT_THAT(first_addresses("for i in 0..lane / 15\n0 ld.b8 [i]\nend"), ElementsAre(0, 1));
}

TEST(TraceLanguage, GuardsSelectLanesAndAWarpWithNoneSkipsTheLine) {
  EXPECT_THAT(masks("0-1 ld.b8 [0] if tid < 4"), ElementsAre(0xf));
  EXPECT_THAT(masks("0-1 ld.b8 [0] if tid < 4", 1), IsEmpty());
  EXPECT_THAT(
      masks("if lane < 4\n0 ld.b8 [0] if lane % 2\nelse if lane < 8\n0 ld.b8 [0]\nelse\n0 ld.b8 [0]\nend"),
      ElementsAre(0xa, 0xf0, 0xffffff00));
}

TEST(TraceLanguage, LongLoopsAndGridsAreNotUnrolled) {
  const auto input = open_trace("grid 1000\nfor i in 0..100000\n0 ld.b8 [i]\nend");
  const auto block = input->next_kernel()->next_block();
  Instruction load;
  ASSERT_TRUE(block->next(0, load) && block->next(0, load));
  EXPECT_EQ(load.address[0], 1);
}

TEST(TraceLanguage, AGridRunsTheBlockOnceForEachPlace) {
  EXPECT_THAT(
      first_addresses("grid 2 2\nblock 32\nall ld.b8 [100 * gridDim.y + 10 * blockIdx.y + blockIdx.x]"),
      ElementsAre(200, 201, 210, 211));
  EXPECT_THAT(first_addresses(
                  "0 ld.b8 [blockIdx.x]\nblock index=7\n0 ld.b8 [blockIdx.x]\nblock\n0 ld.b8 [blockIdx.x]"),
              ElementsAre(0, 7, 8));
}

TEST(TraceLanguage, KernelsHaveTheirOwnNamesArraysAndLets) {
  const auto input = open_trace(
      "let base = 4\nkernel first\nshared int a[4]\nlet i = 1\n0 ld.b32 a[i]\nblock\n0 bar\n"
      "kernel \"second #2\" launch=9\nshared char a[8]\nlet i = base\n0 ld.b8 a[i]\nnote \"a guess\" "
      "count=3");
  EXPECT_EQ(input->next_kernel()->info().name, "first");
  const std::string second = listing(*input);
  EXPECT_THAT(
      second,
      StartsWith("kernel second #2|9\narray a|0|8|char|1|[8]\nblock 0|1|8\n0 ld.b8 dep 0 gap 0 0@4 "));
  EXPECT_THAT(second, HasSubstr("note a guess|3"));
}

TEST(TraceLanguage, BlocksAreReadOneAtATime) {
  const auto input = open_trace("0 bar\nblock\n0 bar\nblock\nnonsense");
  Kernel& kernel = *input->next_kernel();
  EXPECT_TRUE(kernel.next_block() && kernel.next_block());
  EXPECT_THROW(kernel.next_block(), InputError);
}

TEST(TraceSites, LinesWithOneLabelOperationAndArrayShareASite) {
  const std::string text =
      "shared int a[32]\n0 ld.b32 a[0] label=x  # why\n0 ld.b32 a[1] label=x\n0 st.b32 a[1] label=x\n0 "
      "ld.b32 a[0]\n0 ld.b32 a[0]";
  std::vector<SiteId> sites;
  for (const Instruction& access : read_warp(text)) sites.push_back(access.site);
  EXPECT_THAT(sites, ElementsAre(0, 0, 1, 2, 3));
  EXPECT_EQ(listing(open_trace(text)->next_kernel()->site(0)), "t:2|ld.b32|x|0 ld.b32 a[0] label=x|a|");
}

TEST(TraceSites, ALongFileKeepsTheLineOperationAndArrayButNotTheText) {
  const auto input = open_trace("shared int a[1]\n" + repeated("0 ld.b32 a[0]\n0 st.b8 [0]\n\n", 3000));
  const Kernel& kernel = *input->next_kernel();
  EXPECT_EQ(listing(kernel.site(5998)), "t:8999|ld.b32|||a|");
  EXPECT_EQ(listing(kernel.site(5999)), "t:9000|st.b8||||");
}

}  // namespace
}  // namespace smemsim::test
