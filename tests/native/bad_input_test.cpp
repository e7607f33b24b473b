#include <gmock/gmock.h>

#include "tests/common/files.h"
#include "tests/native/listing.h"
#include "tests/native/reading.h"

namespace smemsim::test {
namespace {

std::string refusal(const std::string& text, const Definitions& definitions = {}) {
  return error_of([&] { listing(*open_trace(text, definitions)); });
}

/// Each trace, and how its message starts.
void expect_refusals(const std::vector<std::pair<std::string, std::string>>& cases) {
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal(text), testing::StartsWith(message)) << text;
}

TEST(BadTrace, WithoutAnInstructionUnlessItNamesAKernel) {
  expect_refusals({{"", "t: the trace has no instruction"},
                   {"# nothing\n\nblock 32\n", "t: the trace has no instruction"},
                   {"kernel idle", "no error"}});
}

TEST(BadTrace, WarpsAndOperations) {
  expect_refusals({
      {"\nld.b32 [0]", "t:2: name the warps before 'ld.b32'"},
      {"0 ld.b23 [0]", "t:1: unknown operation 'ld.b23'; did you mean"},
      {"0 4 8", "t:1: expected an operation"},
      {"7-0 bar", "t:1: the range of warps 7-0 runs backwards"},
      {"0-3,2 bar", "t:1: warp 2 is named twice"},
      {"0-99999999999 bar", "t:1: '99999999999' is too large for a warp's number; the most is 1023"},
      {"all bar", "t:1: 'all' needs a line such as 'block 256'"},
      {"block 64\n2 bar", "t:2: there is no warp 2 in a block of 2 warps"},
      {"blok 64", "t:1: unknown keyword 'blok'; did you mean 'block'?"},
      {"version 2", "t:1: this smemsim reads version 1 of the trace format, not 2"},
  });
}

TEST(BadTrace, Addresses) {
  const std::string rest = repeated(" 0", 31);
  expect_refusals({
      {"0 ld.b32" + rest, "t:1: expected 32 addresses, one for each lane, but found 31"},
      {"0 ld.b32 0 0" + rest + " dep=1", "t:1: expected 32 addresses, one for each lane, but found 33"},
      {"0 ld.b32 0,," + rest, "t:1: expected an address, found ', 0"},
      {"0 ld.b32 -4" + rest, "t:1: expected an address, found '-4"},
      {"0 ld.b32 4.0" + rest, "t:1: '4.0' is not an integer"},
      {"0 ld.b32 0x" + rest, "t:1: '0x' is not an integer"},
      {"0 ld.b32 0016" + rest, "t:1: '0016' is ambiguous"},
      {"0 ld.b32 4294967296" + rest, "t:1: '4294967296' is too large for an address"},
      {"0 ld.b32 dep=1", "t:1: expected 32 addresses, a byte address in brackets or an array's element"},
      {"0 ld.b32 [4 * lane", "t:1: expected ']' before the end of the line"},
      {"0 ld.b32 [4] + 4", "t:1: unexpected '+ 4'"},
      {"0-1 ld.b32 [160 - 4 * tid]", "t:1: address -4 is out of range (warp 1, lane 9)"},
      {"0 ld.b32 [1L << 32]", "t:1: address 4294967296 is out of range"},
  });
}

TEST(BadTrace, Options) {
  const std::string rest = repeated(",0", 31);
  expect_refusals({
      {"0 st.b8 [0] data=256" + rest, "t:1: '256' is too large for an unsigned 8-bit value; the most is 255"},
      {"0 st.b8 [0] data=-1" + rest, "t:1: expected an unsigned 8-bit value"},
      {"0 st.b128 [0] data=0x1" + repeated("0", 32) + rest,
       "t:1: '0x1" + repeated("0", 32) + "' is wider than 128"},
      {"0 st.b8 [0] data=9 * lane", "t:1: data= value 261 is too wide for 8 bits (warp 0, lane 29)"},
      {"0 st.b8 [0] data=-129", "t:1: data= value -129 is too wide"},
      {"0 st.b32 [0] data=1,2,3", "t:1: expected 32 values, one for each lane, but found 3"},
      {"0 st.b32 [0] data=-" + rest, "t:1: data= has '-' for a lane that needs a value (warp 0, lane 0)"},
      {"0 st.b32 [0] data=-" + rest + " if lane > 0", "no error"},
      {"0 st.b32 [0] data={1, 2, 3}", "t:1: 4 bytes cannot be cut into 3 equal parts"},
      {"0 ld.b32 [0] data=1", "t:1: ld.b32 takes no data="},
      {"0 st.b32 [0] compare=1", "t:1: st.b32 takes no compare="},
      {"0 ld.b32 [0] deps=1", "t:1: unknown option 'deps'; did you mean 'dep'?"},
      {"0 ld.b32 [0] dep=1 dep=2", "t:1: dep= is given twice"},
      {"0 ld.b32 [0] dep=-1", "t:1: dep is -1, but must be from 0"},
      {"0 ld.b32 [0] gap=lane", "t:1: gap must be the same in all lanes"},
      {"0 ld.b32 [0] label=\"open", "t:1: the closing quote is missing"},
      {"0 ld.b32 [0] site=3", "t:1: no line above declares site 3"},
      {"0 bar id=16", "t:1: the barrier's id is 16, but must be from 0 to 15"},
      {"0 bar.sync 0, 48", "t:1: the barrier's thread count is 48, but must be a multiple of 32"},

  });
}

TEST(BadTrace, Arrays) {
  const std::string tile = "shared float tile[4][32]\n";
  expect_refusals({
      {tile + "for j in 0..4\n0 ld.b32 tile[0][lane + j]\nend",
       "t:3: index 32 is out of bounds in dimension 2 of 'tile[4][32]' (warp 0, lane 31, j = 1)"},
      {tile + "0 ld.b32 tile[lane - 1][0]", "t:2: index -1 is out of bounds in dimension 1"},
      {tile + "0 ld.b128 tile[3][30]", "t:2: the 16-byte access runs past the end of 'tile[4][32]'"},
      {tile + "0 ld.b32 tile[lane]", "t:2: 'tile[4][32]' takes 2 indices, not 1"},
      {tile + "0 ld.b32 tiles[0][0]", "t:2: unknown array 'tiles'; did you mean 'tile'?"},
      {tile + "0 ld.b32 tile[0][0].y", "t:2: float has no member 'y'"},
      {tile + tile, "t:2: array 'tile' is already declared"},
      {"shared flaot a[4]", "t:1: unknown type 'flaot'; did you mean 'float'?"},
      {"shared int a[0]", "t:1: an array's length is 0"},
      {"shared int a[lane]", "t:1: an array's length must be a constant"},
      {"shared int a[65536][65536]", "t:1: 'a' does not fit in 32-bit addresses"},
      {"shared int a[4] offset=2", "t:1: offset 2 is not a multiple of the array's alignment, 4"},
      {"shared int a[4] align=12", "t:1: align is 12, but must be a power of two"},
      {"0 bar\nblock\n" + tile, "t:3: 'shared' holds for the whole kernel"},
  });
}

TEST(BadTrace, Structure) {
  expect_refusals({
      {"0 bar\nfor i in 0..4\n0 bar", "t:2: this 'for' has no 'end'"},
      {"if 1\n0 bar\nblock\nend", "t:1: this 'if' has no 'end'"},
      {"0 bar\nend", "t:2: this 'end' belongs to no"},
      {"for i in 0..4\nelse", "t:2: this 'else' belongs to no 'if'"},
      {"for (int i = 0; i < 4; ++i)", "t:1: expected a loop such as 'for i in 0..32 step 8'"},
      {"for i in 0..4\nlet i = i * 2", "t:2: 'i' is already defined"},
      {"for i in 0..4\nend\n0 ld.b8 [i]", "t:3: unknown name 'i'"},
      {"if 1\nshared int a", "t:2: 'shared' cannot stand inside"},
      {"0 ld.b8 [threadIdx.y]", "t:1: 'threadIdx.y' needs a line such as 'block 32 8'"},
      {"0 bar\ngrid 4", "t:2: 'grid' must come before"},
      {"grid 4\n0 bar\nblock 32", "t:3: a kernel with a grid has one 'block' line"},
      {"grid 4\n0 ld.b8 [8 / (2 - blockIdx.x)]", "t:2: division by zero (block 2,0,0, warp 0)"},
  });
}

TEST(BadTrace, WorkPastTheLimitsIsRefusedBeforeItIsDone) {
  const auto loop = [](const std::string& range) { return "for i in " + range + "\n0 bar\nend"; };
  expect_refusals({
      {loop("0..8 step 0"), "t:1: the loop never ends"},
      {loop("0..8 step *2"), "t:1: the loop never ends"},
      {loop("8..-1 step /2"), "t:1: the loop never ends"},
      {loop("1..8 step *1"), "t:1: a loop must multiply by 2 or more"},
      {loop("0..10000000000"), "t:1: 10000000000 is past the limit"},
      {loop("0..1000000000"), "t:1: the loop would run 1,000,000,000 rounds"},
      {"for j in 0..100000\n" + loop("0..100000") + "\nend", "t:2: the loop would run 10,000,000,000 rounds"},
      {"grid 1000\nblock 1024\n" + loop("0..10000"), "t:3: the loop would run 320,000,000 rounds"},
      {"grid 65535 65535", "t:1: the grid is past the limit"},
      {"grid 10000000\nblock 1024\nall bar", "t:1: the grid is past the limit"},
      {"block 1024 1024", "t:1: the block is past the limit"},
      {repeated("if 1\n", 1000), "t:33: 'for' and 'if' are nested deeper than the limit of 32"},
  });
}

TEST(BadTrace, Definitions) {
  const std::string text = "param PAD = 0\n0 ld.b8 [PAD]";
  EXPECT_EQ(refusal(text, {{"PDA", "1"}}),
            "t: the trace has no param 'PDA' for -D to set; did you mean 'PAD'?");
  EXPECT_EQ(refusal(text, {{"WIDTH", "1"}}), "t: the trace has no param 'WIDTH' for -D to set; it has PAD");
  EXPECT_EQ(refusal(text, {{"PAD", "1.5"}}), "-D PAD=1.5: '1.5' is not an integer");
  EXPECT_EQ(refusal(text, {{"PAD", "lane"}}), "-D PAD=lane: a param must be a constant");
}

}  // namespace
}  // namespace smemsim::test
