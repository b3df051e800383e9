#include "runtime/support/modified_utf8.h"

#include <gtest/gtest.h>

namespace weft {
namespace {

TEST(ModifiedUtf8, EncodesNulAndSurrogatesAsTheSpecificationSays) {
  EXPECT_EQ(encode_modified_utf8({u"a\0\u00e9\u20ac", 4}), "a\xc0\x80\xc3\xa9\xe2\x82\xac");
  EXPECT_EQ(encode_modified_utf8(u"\U0001F600"), "\xed\xa0\xbd\xed\xb8\x80");
}

TEST(ModifiedUtf8, EveryUnitSurvivesARoundTrip) {
  std::u16string all;
  for (uint32_t unit = 0; unit <= UINT16_MAX; ++unit) all += static_cast<char16_t>(unit);
  std::string encoded = encode_modified_utf8(all);
  EXPECT_EQ(encoded.size(), modified_utf8_length(all));
  EXPECT_TRUE(decode_modified_utf8(encoded) == all);
}

TEST(ModifiedUtf8, DecodesWhatNativeCodeGetsWrong) {
  EXPECT_TRUE(decode_modified_utf8("\xf0\x9f\x98\x80") == u"\U0001F600");
  EXPECT_TRUE(decode_modified_utf8("\xe9t\x80\xff\xe2\x82") == u"\u00e9t\u0080\u00ff\u00e2\u0082");
}

}  // namespace
}  // namespace weft
