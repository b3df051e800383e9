// Damaged classes must be rejected, or else be safe for everything that trusts a verified class. Memory errors show
// under AddressSanitizer. WEFT_MUTATIONS sets the number of rounds, and --gtest_random_seed picks other damage.
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "runtime/classfile/null_message.h"
#include "tests/runtime/classfile/class_builder.h"

namespace weft::classfile_test {
namespace {

using enum Opcode;

Blob class_with_everything() {
  ClassBuilder c;
  U2 self = c.class_entry("Probe"), string = c.class_entry("java/lang/String"), inner = c.class_entry("Probe$Inner");
  U2 throwable = c.class_entry("java/lang/Throwable"), super = c.member("java/lang/Object", "<init>", "()V");
  U2 big = c.constant(ConstantTag::kLong, {U4{1}, U4{2}});
  U2 handle = c.constant(ConstantTag::kMethodHandle, {6, c.member("Probe", "link", "()V")});
  U2 site = c.constant(ConstantTag::kInvokeDynamic, {U2{0}, c.name_and_type("site", "(I)Ljava/lang/String;")});
  U2 dynamic = c.constant(ConstantTag::kDynamic, {U2{0}, c.name_and_type("value", "J")});
  Blob signature = c.attribute("Signature", {c.utf8("TT;")});
  Blob annotations =
      c.attribute("RuntimeVisibleAnnotations", table({{c.utf8("Ljdk/internal/vm/annotation/Contended;"),
                                                       table({{c.utf8("value"), '[', table({{'s', c.utf8("a")}})}})}}));
  c.interfaces = {{c.class_entry("java/lang/Runnable")}};
  c.add_field(kAccStatic, "big", "J", {c.attribute("ConstantValue", {big}), signature, annotations});
  c.add_field(0, "next", "LProbe;");
  c.add_method(0, "<init>", "()V",
               {c.code({{kAload0, kAconstNull, kPutField, c.member("Probe", "next", "LProbe;"), kAload0, kInvokeSpecial,
                         super, kReturn}}),
                c.attribute("Exceptions", table({{throwable}})), c.attribute("MethodParameters", {0}), annotations});

  Blob variable = table({{U2{0}, U2{1}, c.utf8("count"), c.utf8("I"), U2{0}}});
  c.add_run(
      "(I[[Ljava/lang/String;)J",
      {.instructions = {kIload0,
                        kLookupSwitch,
                        0,
                        0,
                        U4{19},
                        U4{1},
                        U4{5},
                        U4{36},
                        /* 20 */ kAload1,
                        kIconst0,
                        kAaload,
                        kIconst1,
                        kIload0,
                        kInvokeDynamic,
                        site,
                        U2{0},
                        kAastore,
                        /* 31 */ kLdc2W,
                        dynamic,
                        kDup2,
                        kLstore2,
                        kLreturn,
                        /* 37 */ kNew,
                        self,
                        kIload0,
                        kIfeq,
                        offset(3),
                        /* 44 */ kDup,
                        kInvokeSpecial,
                        c.member("Probe", "<init>", "()V"),
                        kGetField,
                        c.member("Probe", "next", "LProbe;"),
                        /* 51 */ kInstanceOf,
                        string,
                        kAnewArray,
                        string,
                        kPop,
                        kWide,
                        kIinc,
                        U2{0},
                        U2{1},
                        kGoto,
                        offset(-44),
                        /* 67 */ kAthrow},
       .handlers = {{20, 37, 67, static_cast<uint16_t>(throwable.value)}},
       .frames = {{20}, {252, U2{16}, 0}, {64 + 6, 8, U2{37}}, {255, U2{22}, table({{1}}), table({{7, throwable}})}},
       .attributes = {c.attribute("LineNumberTable", table({{U2{0}, U2{1}}})),
                      c.attribute("LocalVariableTable", variable), c.attribute("LocalVariableTypeTable", variable)}});
  c.attributes = {c.attribute("SourceFile", {c.utf8("Probe.java")}),
                  c.attribute("BootstrapMethods", table({{handle, table({{big}, {string}})}})),
                  c.attribute("InnerClasses", table({{inner, self, c.utf8("Inner"), U2{kAccStatic}}})),
                  c.attribute("EnclosingMethod", {string, c.name_and_type("link", "()V")}),
                  c.attribute("NestMembers", table({{inner}})),
                  c.attribute("PermittedSubclasses", table({{inner}})),
                  c.attribute("Record", table({{c.utf8("next"), c.utf8("LProbe;"), table({signature})}})),
                  signature,
                  annotations};
  return c.build();
}

// Runs each analysis at every instruction that control can reach without an exception.
void analyse_verified(Method& method) {
  std::vector<bool> is_seen(method.code.size());
  std::vector<uint32_t> waiting{0};
  while (!waiting.empty()) {
    uint32_t bci = waiting.back();
    waiting.pop_back();
    ASSERT_LT(bci, method.code.size());
    if (is_seen[bci]) continue;
    is_seen[bci] = true;
    ASSERT_EQ(checked_instruction_length(method.code, bci), instruction_length(method.code, bci));
    visited_slots(method, static_cast<int>(bci), 0);
    describe_null_pointer(method, bci);
    method.line_at(bci);
    for_each_jump_target(method.code, bci, [&](uint32_t target) { waiting.push_back(target); });
    if (falls_through(opcode_at(method.code, bci))) waiting.push_back(bci + instruction_length(method.code, bci));
  }
}

TEST(DamagedClasses, EveryTruncationIsReportedAsOne) {
  TestLoader loader;
  for (Blob file = class_with_everything(); !file.bytes.empty();) {
    file.bytes.pop_back();
    ASSERT_FALSE(loader.define(file)) << file.size();
    ASSERT_EQ(loader.error().message, "Truncated class file") << file.size();
  }
}

TEST(DamagedClasses, AreRejectedOrHarmless) {
  TestLoader loader;
  const Blob original = class_with_everything();
  Class* intact = loader.define(original);
  ASSERT_TRUE(intact) << loader.error().message;
  ASSERT_EQ(loader.type_check(*intact), "");

  const char* wanted_rounds = std::getenv("WEFT_MUTATIONS");
  const int rounds = wanted_rounds ? std::stoi(wanted_rounds) : 20000;
  const int seed = GTEST_FLAG_GET(random_seed);
  std::printf("seed %d\n", seed);
  std::mt19937 random(seed);
  int malformed = 0, ill_typed = 0, accepted = 0;
  for (int round = 0; round < rounds; ++round) {
    Blob file = original;
    for (uint32_t changes = 1 + random() % 3; changes > 0; --changes) {
      // Text fills the first half, and the structure is in the second.
      uint8_t& byte = file.bytes[file.size() - 1 - random() % (round % 2 ? file.size() : file.size() / 2)];
      const size_t choices[] = {random(), byte + 1u, byte - 1u, byte ^ 1u << random() % 8, 0, 0xff};
      byte = static_cast<uint8_t>(choices[random() % std::size(choices)]);
    }
    Class* klass = loader.define(file, {.name = {}, .is_privileged = true});
    if (!klass) {
      ASSERT_FALSE(loader.error().message.empty()) << "round " << round;
      ++malformed;
    } else if (!loader.type_check(*klass).empty()) {
      ++ill_typed;
    } else {
      ++accepted;
      for (Method& method : klass->methods) {
        if (!method.code.empty()) analyse_verified(method);
      }
    }
  }
  std::printf("%d malformed, %d ill-typed, %d accepted\n", malformed, ill_typed, accepted);
  EXPECT_GT(malformed, rounds / 2);
  EXPECT_GT(ill_typed, rounds / 50);
  EXPECT_GT(accepted, rounds / 50);
}

}  // namespace
}  // namespace weft::classfile_test
