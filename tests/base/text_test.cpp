#include "base/text.h"

#include <gtest/gtest.h>

#include "base/units.h"

namespace weft {
namespace {

TEST(Text, SizesTakeOneUnitInEitherCase) {
  EXPECT_EQ(parse_size("0"), 0U);
  EXPECT_EQ(parse_size("512k"), 512 * kKiB);
  EXPECT_EQ(parse_size("64M"), 64 * kMiB);
  EXPECT_EQ(parse_size("2g"), 2 * kGiB);
  EXPECT_EQ(parse_size("1T"), 1024 * kGiB);
  EXPECT_EQ(parse_size("0x10k"), 16 * kKiB);
}

TEST(Text, MalformedAndOverflowingSizesAreRejected) {
  for (const char* text : {"", "m", "1.5g", "2gb", "-1", " 1", "1 ", "1x", "18446744073709551616", "16777216t"}) {
    EXPECT_EQ(parse_size(text), std::nullopt) << text;
  }
}

TEST(Text, SplittingKeepsEmptyPieces) {
  EXPECT_EQ(split_text(":a::b", ':'), (std::vector<std::string_view>{"", "a", "", "b"}));
  EXPECT_EQ(split_text("", ':').size(), 1U);
}

TEST(Text, ReadsFilesThatReportNoSize) {
  EXPECT_TRUE(read_text_file("/proc/self/status").value().starts_with("Name:"));
  EXPECT_EQ(read_text_file("/proc/self/absent"), std::nullopt);
  EXPECT_EQ(read_text_file("/proc/self"), std::nullopt);
}

}  // namespace
}  // namespace weft
