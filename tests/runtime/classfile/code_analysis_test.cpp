// Reference maps, subroutine inlining and null messages.
#include <gtest/gtest.h>

#include "runtime/classfile/null_message.h"
#include "runtime/classfile/subroutines.h"
#include "tests/runtime/classfile/class_builder.h"

namespace weft::classfile_test {
namespace {

using enum Opcode;

class CodeAnalysis : public testing::Test {
 protected:
  Method& method(const std::string& descriptor, const TestCode& code) {
    ClassBuilder builder = probe;
    builder.add_run(descriptor, code);
    return loader.define(builder)->methods[0];
  }

  TestLoader loader;
  ClassBuilder probe;
};

TEST_F(CodeAnalysis, AFrameWithoutAPcHoldsOnlyItsArguments) {
  Method& run = method("(J[IILjava/lang/String;)V", {{kAconstNull, kAstore0, kReturn}});
  EXPECT_EQ(visited_slots(run, -1, 0), "L2 L4");
}

TEST_F(CodeAnalysis, AFrameSeesTheStateBeforeItsInstruction) {
  Method& run = method("(I[I)V", {{kAload1, kAstore0, kLconst0, kLstore0, kLconst0, kAconstNull, kDupX2, kReturn}});
  EXPECT_EQ(visited_slots(run, 1, 1), "L1 S0");
  EXPECT_EQ(visited_slots(run, 2, 0), "L0 L1");
  EXPECT_EQ(visited_slots(run, 4, 0), "");
  EXPECT_EQ(visited_slots(run, 7, 4), "S0 S3");
  EXPECT_EQ(visited_slots(run, 7, 3), "S0");
}

TEST_F(CodeAnalysis, ALocalIsAReferenceOnlyIfItIsOnEveryPath) {
  Method& loop = method("([I[I)V", {{kNop, kIconst0, kIstore0, kGoto, offset(-3)}});
  EXPECT_EQ(visited_slots(loop, 0, 0), "L1");
  Method& guarded = method(
      "([I[I)V", {.instructions = {kIconst0, kIstore0, kAconstNull, kAstore0, kIconst0, kIstore1, kReturn, kAthrow},
                  .handlers = {{0, 6, 7, 0}}});
  EXPECT_EQ(visited_slots(guarded, 7, 1), "L1 S0");
}

// Instruction pair i overwrites local i. A handler sees the locals that are intact at the end of its range.
TEST_F(CodeAnalysis, EachHandlerSeesJustItsOwnRange) {
  constexpr uint16_t kLocals = 13, kHandlers = 3 * kLocals + 1;
  TestCode code{.instructions = {}, .max_locals = kLocals};
  std::string descriptor = "(";
  for (int i = 0; i < kLocals; ++i) {
    code.instructions += {kIconst0, kIstore, i};
    descriptor += "[I";
  }
  code.instructions += {kReturn};
  for (uint16_t start = 0; start < 3 * kLocals; start += 3) {
    for (uint16_t end = start + 3; end < kHandlers; end += 3) {
      code.handlers.push_back({start, end, static_cast<uint16_t>(code.instructions.size()), 0});
      code.instructions += {kAthrow};
    }
  }
  Method& run = method(descriptor + ")V", code);
  for (const ExceptionHandler& entry : code.handlers) {
    std::string expected;
    for (int i = entry.end / 3 - 1; i < kLocals; ++i) expected += "L" + std::to_string(i) + " ";
    EXPECT_EQ(visited_slots(run, entry.handler, 1), expected + "S0") << entry.start << " to " << entry.end;
  }
}

TEST_F(CodeAnalysis, MapsCopeWithTheLargestMethods) {
  Blob code;
  for (uint32_t i = 0; i < 8000; ++i) code += {kAconstNull, kWide, kAstore, U2{65534 - i}, kGoto, offset(3)};
  code += {kReturn};
  Method& run = method("()V", {code, 65535, 65535});
  EXPECT_EQ(visited_slots(run, 17, 1), "L65533 L65534 S0");
  EXPECT_EQ(visited_slots(run, 64000, 0).size(), 8000 * std::string("L65534 ").size() - 1);
}

TEST_F(CodeAnalysis, EachCallerGetsItsOwnSubroutine) {
  Blob lines = probe.attribute("LineNumberTable", table({{U2{0}, U2{1}}, {U2{7}, U2{2}}}));
  Method& run =
      method("(I)V", {.instructions = {kJsr, offset(7), kJsr, offset(4), kReturn, kAstore1, kIinc, 0, 1, kRet, 1},
                      .attributes = {lines}});
  ASSERT_TRUE(has_subroutines(run));
  InlinedCode inlined = copy_subroutines(run).value_or(InlinedCode{});
  Blob expected{kAconstNull, kGoto, offset(8),  kAconstNull, kGoto, offset(11), kReturn, kAstore1, kIinc,      0,
                1,           kGoto, offset(-9), kAstore1,    kIinc, 0,          1,       kGoto,    offset(-12)};
  EXPECT_EQ(inlined.code, expected.bytes);
  ASSERT_EQ(inlined.lines.size(), 2u);
  EXPECT_EQ(inlined.lines[1].start, 9);
}

TEST_F(CodeAnalysis, JumpingOutOfASubroutineEndsIt) {
  Method& run = method("(I)V", {{kJsr, offset(4), kReturn, kAstore1, kIload0, kIfne, offset(-6), kRet, 1}});
  Blob expected{kAconstNull, kGoto, offset(4), kReturn, kAstore1, kIload0, kIfne, offset(-7), kGoto, offset(-6)};
  EXPECT_EQ(copy_subroutines(run).value_or(InlinedCode{}).code, expected.bytes);
}

TEST_F(CodeAnalysis, InliningGivesUpOnExponentialGrowth) {
  Blob code;
  for (int level = 0; level < 40; ++level) code += {kAstore, level, kJsr, offset(8), kJsr, offset(5), kRet, level};
  Method& run = method("()V", {{kJsr, offset(4), kReturn, code, kAstore, 40, kRet, 40}, 1, 41});
  EXPECT_FALSE(copy_subroutines(run));
}

TEST_F(CodeAnalysis, InliningGivesUpOnDeepNestsAndOnManyHandlers) {
  Blob nest;
  for (uint32_t level = 0; level < 5000; ++level)
    nest += {kWide, kAstore, U2{level}, kJsr, offset(7), kWide, kRet, U2{level}};
  EXPECT_FALSE(copy_subroutines(method("()V", {{kJsr, offset(4), kReturn, nest, kPop, kReturn}, 1, 5000})));

  TestCode covered{{kJsr, offset(5), kReturn, kAthrow, kAstore0}};
  covered.instructions.bytes.resize(60000);
  covered.instructions += {kRet, 0};
  covered.handlers.assign(65535, {6, 60000, 4, 0});
  EXPECT_FALSE(copy_subroutines(method("()V", covered)));
}

TEST_F(CodeAnalysis, NullMessagesLeaveOutACauseThatIsTooFarToFind) {
  Blob code{kGotoW, U4{8 + 3 * 19999}, kAload0, kArrayLength, kReturn};
  for (int i = 0; i < 20000; ++i) code += {kGoto, offset(-3)};
  EXPECT_EQ(describe_null_pointer(method("([I)V", {code}), 6), "Cannot read the array length");
}

TEST_F(CodeAnalysis, NullMessagesSpellOutTheExpression) {
  Method& run =
      method("(J[LProbe;)V", {{kAload2, kIconst1, kAaload, kGetField, probe.member("Probe", "next", "LProbe;"),
                               kLconst0, kInvokeVirtual, probe.member("Probe", "take", "(J)V"), kReturn}});
  EXPECT_EQ(describe_null_pointer(run, 2), "Cannot load from object array because \"<parameter2>\" is null");
  EXPECT_EQ(describe_null_pointer(run, 7),
            "Cannot invoke \"Probe.take(long)\" because \"<parameter2>[1].next\" is null");
  EXPECT_EQ(describe_null_pointer(run, 1), std::nullopt);
}

TEST_F(CodeAnalysis, NullMessagesStayShort) {
  Blob code;
  for (int i = 0; i < 500; ++i) code += {kAload0};
  code += {kIconst0};
  for (int i = 1; i < 500; ++i) code += {kIaload};
  Method& indexed = method("([I[[I)V", {{kAload1, code, kIaload, kAaload, kArrayLength, kReturn}, 502});
  std::string nested = describe_null_pointer(indexed, code.size() + 3).value_or("");
  EXPECT_TRUE(nested.starts_with("Cannot read the array length because \"<parameter2>[<parameter1>[<parameter1>["))
      << nested;
  EXPECT_LT(nested.size(), 1000u);
}

}  // namespace
}  // namespace weft::classfile_test
