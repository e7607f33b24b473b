#include "src/support/text.h"

#include <gmock/gmock.h>

namespace smemsim {
namespace {

TEST(Text, SplitKeepsEmptyPieces) { EXPECT_THAT(split(" a, ,b", ','), testing::ElementsAre("a", "", "b")); }

TEST(Text, CountsAreGroupedAndAgree) {
  EXPECT_EQ(counted(1, "lane"), "1 lane");
  EXPECT_EQ(counted(999, "lane"), "999 lanes");
  EXPECT_EQ(counted(1234567, "access", "accesses"), "1,234,567 accesses");
}

TEST(Text, IsShortenedBetweenWordsOrCharacters) {
  EXPECT_EQ(shortened("128 256 384", 11), "128 256 384");
  EXPECT_EQ(shortened("128 256  384", 10), "128 256 ...");
  EXPECT_EQ(shortened("a bcdefghijk", 10), "a bcdefghi...");
  EXPECT_EQ(shortened("größer", 5), "grö...");
}

TEST(Text, ALongQuoteEndsWithAWholeCharacter) {
  std::string text;
  for (unsigned count = 0; count < 200; ++count) text += "ö";
  for (const char* const start : {"", "a"}) EXPECT_TRUE(in_quotes(start + text).ends_with("ö...'"));
}

TEST(Text, QuotedTextCannotSteerATerminal) { EXPECT_EQ(in_quotes("a\x1b[2J\n"), "'a?[2J?'"); }

TEST(Text, SuggestsOnlyANearName) {
  const std::vector<std::string> known{"hopper", "pascal"};
  EXPECT_EQ(suggestion("Hoper", known), "; did you mean 'hopper'?");
  EXPECT_EQ(suggestion("radeon", known), "");
  const std::vector<std::string> keys{"banks.ports", "banks.width_bytes"};
  EXPECT_EQ(suggestion("banks.width", keys), "; did you mean 'banks.width_bytes'?");
}

}  // namespace
}  // namespace smemsim
