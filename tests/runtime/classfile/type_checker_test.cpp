#include <gtest/gtest.h>

#include "tests/runtime/classfile/class_builder.h"

namespace weft::classfile_test {
namespace {

using enum Opcode;

class TypeChecking : public testing::Test {
 protected:
  // The first line of the verdict on `probe` with one more method.
  std::string verdict(const std::string& descriptor, const TestCode& code, const std::string& name = "run") {
    ClassBuilder builder = probe;
    builder.add_method(name == "run" ? kAccStatic : 0, name, descriptor, {builder.code(code)});
    Class* klass = loader.define(builder);
    if (!klass) return loader.error().message;
    details = loader.type_check(*klass);
    return details.substr(0, details.find('\n'));
  }
  std::string returning(const std::string& from, const std::string& to) {
    return verdict("(" + from + ")" + to, {{kAload0, kAreturn}});
  }

  TestLoader loader;
  ClassBuilder probe;
  std::string details;
};

TEST_F(TypeChecking, SaysWhereAndWhy) {
  verdict("(J)I", {{kAconstNull, kIreturn}});
  EXPECT_EQ(details,
            "Bad type on operand stack\nException Details:\n  Location:\n    Probe.run(J)I @1: ireturn\n  Reason:\n"
            "    Type null (current frame, stack[0]) is not assignable to integer\n  Current Frame:\n    bci: @1\n"
            "    flags: { }\n    locals: { long, long_2nd }\n    stack: { null }\n");
}

TEST_F(TypeChecking, KeepsToTheLimits) {
  EXPECT_EQ(verdict("()V", {{kPop, kReturn}}), "Operand stack underflow");
  EXPECT_EQ(verdict("()V", {{kLconst0, kReturn}, 1}), "Operand stack overflow");
  EXPECT_EQ(verdict("()V", {{kLconst0, kLstore, 7, kReturn}}), "Local variable table overflow");
  EXPECT_EQ(verdict("()V", {{kNop}}), "Control flow falls through code end");
  EXPECT_EQ(verdict("()V", {{kReturn, kSipush, 0}}), "Bad instruction");
  EXPECT_EQ(verdict("()V", {{kIconst0, kTableSwitch, 0, 0, U4{0}, U4{0x80000000}, U4{0x7fffffff}}}), "Bad instruction");
}

TEST_F(TypeChecking, NeverSplitsAWideValue) {
  EXPECT_EQ(verdict("(J)J", {{kIconst0, kIstore1, kLload0, kLreturn}}), "Bad local variable type");
  EXPECT_EQ(verdict("(IJ)J", {{kDconst0, kDstore0, kLload1, kLreturn}}), "Bad local variable type");
  for (Opcode shuffle : {kPop, kDup, kDupX1, kDupX2, kSwap})
    EXPECT_EQ(verdict("()V", {{kIconst0, kLconst0, shuffle, kReturn}}), "Bad type on operand stack")
        << opcode_name(shuffle);
  for (Opcode shuffle : {kPop2, kDup2, kDupX1, kDup2X1, kDup2X2, kSwap})
    EXPECT_EQ(verdict("()V", {{kIconst0, kLconst0, kIconst0, shuffle, kReturn}}), "Bad type on operand stack")
        << opcode_name(shuffle);
  EXPECT_EQ(verdict("()I", {{kLconst0, kIconst0, kDupX2, kPop, kPop2, kIreturn}}), "");
  EXPECT_EQ(verdict("()J", {{kDconst0, kLconst0, kDup2X2, kPop2, kPop2, kLreturn}}), "");
}

TEST_F(TypeChecking, HoldsJumpsToDeclaredFrames) {
  Blob code{kIload0, kIfeq, offset(5), kFconst0, kFstore0, kReturn};
  EXPECT_EQ(verdict("(I)V", {code}), "Expecting a stackmap frame at branch target 6");
  EXPECT_EQ(verdict("(I)V", {.instructions = code, .frames = {{6}}}), "Instruction type does not match stack map");
  EXPECT_EQ(verdict("(I)V", {.instructions = code, .frames = {{250, U2{6}}}}), "");
  EXPECT_EQ(verdict("(I)V", {.instructions = code, .frames = {{249, U2{6}}}}),
            "StackMapTable format error: bad type array size");
  EXPECT_EQ(verdict("(I)V", {.instructions = code, .frames = {{2}}}), "StackMapTable error: bad offset");
  // Only the second of these faults keeps a class of version 50 from type inference.
  EXPECT_EQ(verdict("(I)V", {.instructions = code, .frames = {{253, U2{6}, 8, U2{1}, 0}}}),
            "StackMapTable format error: bad offset for Uninitialized");
  EXPECT_EQ(verdict("(I)V", {.instructions = code, .frames = {{253, U2{6}, 8, U2{1}, 9}}}),
            "StackMapTable format error: bad verification type");
}

TEST_F(TypeChecking, HoldsEveryCoveredInstructionToItsHandler) {
  TestCode code{.instructions = {kFconst0, kFstore0, kReturn, kAthrow},
                .frames = {{64 + 3, 7, probe.class_entry("java/lang/Throwable")}}};
  code.handlers = {{0, 2, 3, 0}};
  EXPECT_EQ(verdict("(I)V", code), "");
  code.handlers = {{0, 3, 3, 0}};
  EXPECT_EQ(verdict("(I)V", code), "Stack map does not match the one at exception handler 3");
  code.handlers = {{1, 2, 3, 0}, {0, 3, 3, 0}, {0, 1, 3, 0}};
  EXPECT_EQ(verdict("(I)V", code), "Stack map does not match the one at exception handler 3");
  code.handlers = {{0, 2, 3, static_cast<uint16_t>(probe.class_entry("java/lang/String").value)}};
  EXPECT_EQ(verdict("(I)V", code), "Catch type is not a subclass of Throwable in exception handler 3");
}

TEST_F(TypeChecking, RelatesClassesAndArrays) {
  EXPECT_EQ(returning("Ljava/lang/Object;", "Ljava/lang/String;"), "Bad return type");
  EXPECT_EQ(returning("Ljava/lang/Object;", "Ljava/lang/Runnable;"), "");
  EXPECT_EQ(returning("[I", "Ljava/lang/Runnable;"), "Bad return type");
  EXPECT_EQ(returning("[[I", "[Ljava/lang/Object;"), "");
  EXPECT_EQ(returning("[I", "[Ljava/lang/Object;"), "Bad return type");
  EXPECT_EQ(returning("[Z", "[B"), "Bad return type");
  EXPECT_EQ(verdict("([Z)I", {{kAload0, kIconst0, kBaload, kIreturn}}), "");
  EXPECT_EQ(verdict("([S)I", {{kAload0, kIconst0, kCaload, kIreturn}}), "Bad type on operand stack in caload");
}

TEST_F(TypeChecking, LoadsOnlyWhatItMust) {
  EXPECT_EQ(returning("LMissing;", "LMissing;"), "");
  EXPECT_EQ(returning("LMissing;", "Ljava/lang/Object;"), "");
  EXPECT_EQ(returning("LMissing;", "Ljava/lang/Runnable;"), "");
  EXPECT_EQ(loader.requests, std::vector<std::string>{"java/lang/Runnable"});
  EXPECT_EQ(returning("LMissing;", "Ljava/lang/String;"), "not found: Missing");
}

TEST_F(TypeChecking, TracksUninitializedObjects) {
  U2 object = probe.class_entry("java/lang/Object"), construct = probe.member("java/lang/Object", "<init>", "()V");
  U2 other = probe.member("java/lang/String", "<init>", "()V");
  const std::string makes = "()Ljava/lang/Object;";
  EXPECT_EQ(verdict(makes, {{kNew, object, kDup, kAstore0, kInvokeSpecial, construct, kAload0, kAreturn}}), "");
  EXPECT_EQ(verdict(makes, {{kNew, object, kAreturn}}), "Bad return type");
  EXPECT_EQ(verdict(makes, {{kNew, object, kDup, kInvokeSpecial, other, kAreturn}}), "Call to wrong <init> method");
  EXPECT_EQ(verdict("()V", {{kReturn}}, "<init>"), "Constructor must call super() or this() before return");
  EXPECT_EQ(verdict("()V", {{kAload0, kInvokeSpecial, other, kReturn}}, "<init>"), "Bad <init> method call");
  // A frame cannot forget that the constructor has yet to run.
  EXPECT_EQ(verdict("()V", {.instructions = {kGoto, offset(3), kReturn}, .frames = {{250, U2{3}}}}, "<init>"),
            "Inconsistent stackmap frames at branch target 3");

  TestCode early_store{
      {kAload0, kIconst0, kPutField, probe.member("Probe", "own", "I"), kAload0, kInvokeSpecial, construct, kReturn}};
  EXPECT_EQ(verdict("()V", early_store, "<init>"), "Bad type on operand stack in putfield");
  probe.add_field(0, "own", "I");
  EXPECT_EQ(verdict("()V", early_store, "<init>"), "");
}

TEST_F(TypeChecking, GuardsProtectedMembersOfOtherPackages) {
  ClassBuilder base("far/Base");
  base.add_field(kAccProtected, "secret", "I");
  ASSERT_TRUE(loader.define(base));
  auto reading = [&](const std::string& name, const std::string& receiver) {
    probe = ClassBuilder(name, "far/Base");
    return verdict("(L" + receiver + ";)I", {{kAload0, kGetField, probe.member("far/Base", "secret", "I"), kIreturn}});
  };
  EXPECT_EQ(reading("near/Child", "far/Base"), "Bad access to protected data in getfield");
  EXPECT_EQ(reading("near/Child", "near/Child"), "");
  EXPECT_EQ(reading("far/Child", "far/Base"), "");

  TestCode cloning{
      {kAload0, kInvokeVirtual, probe.member("java/lang/Object", "clone", "()Ljava/lang/Object;"), kReturn}};
  EXPECT_EQ(verdict("([I)V", cloning), "");
  EXPECT_EQ(verdict("(Ljava/lang/String;)V", cloning), "Bad access to protected data in invokevirtual");
}

}  // namespace
}  // namespace weft::classfile_test
