#include <gtest/gtest.h>

#include "runtime/jni/native_lookup.h"

namespace weft {
namespace {

TEST(NativeNames, SeparatorsBecomeUnderscores) {
  EXPECT_EQ(short_native_name("p/q/Outer", "run"), "Java_p_q_Outer_run");
}

TEST(NativeNames, OtherCharactersAreEscaped) {
  EXPECT_EQ(short_native_name("a_b/C$D", "caf\xc3\xa9"), "Java_a_1b_C_00024D_caf_000e9");
}

TEST(NativeNames, LongNameHasParametersButNoResult) {
  EXPECT_EQ(long_native_name("C", "f", "(I[Ljava/lang/String;)J"), "Java_C_f__I_3Ljava_lang_String_2");
  EXPECT_EQ(long_native_name("C", "f", "()V"), "Java_C_f__");
}

TEST(NativeNames, DigitThatWouldReadAsAnEscapeGivesNoName) {
  EXPECT_EQ(short_native_name("p/1C", "f"), "");
  EXPECT_EQ(short_native_name("C", "3f"), "");
  EXPECT_EQ(long_native_name("C", "f", "(Lp/0D;)V"), "");
  EXPECT_EQ(short_native_name("p/4C", "f1"), "Java_p_4C_f1");
}

}  // namespace
}  // namespace weft
