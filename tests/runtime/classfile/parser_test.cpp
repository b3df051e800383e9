#include <gtest/gtest.h>

#include "runtime/classfile/names.h"
#include "tests/runtime/classfile/class_builder.h"

namespace weft::classfile_test {
namespace {

using enum Opcode;

class Parser : public testing::Test {
 protected:
  // Empty if the class is accepted.
  std::string complaint(const ClassBuilder& builder, const ParseOptions& options = {}) {
    return loader.define(builder.build(), options) ? "" : loader.error().message;
  }
  template <typename Change>
  std::string complaint_after(Change change) {
    ClassBuilder builder;
    change(builder);
    return complaint(builder);
  }

  TestLoader loader;
  ClassBuilder probe;
};

TEST_F(Parser, DescribesMembers) {
  U2 seven = probe.constant(ConstantTag::kLong, {U4{0}, U4{7}});
  probe.add_field(kAccStatic | kAccFinal, "limit", "J", {probe.attribute("ConstantValue", {seven})});
  probe.add_method(kAccNative, "mix", "(J[DLjava/lang/String;)Z", {});
  Blob lines = probe.attribute("LineNumberTable", table({{U2{2}, U2{20}}, {U2{0}, U2{10}}}));
  probe.add_run(
      "()V",
      {.instructions = {kNop, kNop, kNop, kReturn}, .max_stack = 3, .handlers = {{0, 2, 3, 0}}, .attributes = {lines}});
  for (bool is_trusted : {false, true}) {
    Class* klass = loader.define(probe.build(), {.name = "Probe", .is_trusted = is_trusted});
    ASSERT_TRUE(klass);
    EXPECT_EQ(klass->fields[0].type, BasicType::kLong);
    EXPECT_EQ(klass->pool->bits64_at(klass->fields[0].constant_value_index), 7u);
    const Method &mix = klass->methods[0], &run = klass->methods[1];
    EXPECT_EQ(mix.kind, MethodKind::kNative);
    EXPECT_EQ(mix.argument_slots, 5);
    EXPECT_EQ(mix.max_locals, 5);
    EXPECT_EQ(mix.result_type, BasicType::kBoolean);
    EXPECT_EQ(mix.line_at(0), -2);
    EXPECT_EQ(run.code.size(), 4u);
    EXPECT_EQ(run.max_stack, 3);
    EXPECT_EQ(run.handlers[0].handler, 3);
    EXPECT_EQ(run.line_at(1), 10);
    EXPECT_EQ(run.line_at(3), 20);
  }
}

TEST_F(Parser, HonoursAnnotationsOnlyInPrivilegedClasses) {
  Blob nested{probe.utf8("LOther;"),
              table({{probe.utf8("values"), '[', table({{'@', probe.utf8("LInner;"), U2{0}}})}})};
  Blob hot{probe.utf8("Ljdk/internal/vm/annotation/ForceInline;"), U2{0}};
  Blob padded{probe.utf8("Ljdk/internal/vm/annotation/Contended;"),
              table({{probe.utf8("value"), 's', probe.utf8("group")}})};
  probe.add_method(kAccNative, "call", "()V", {probe.attribute("RuntimeVisibleAnnotations", table({nested, hot}))});
  probe.add_field(0, "count", "I", {probe.attribute("RuntimeVisibleAnnotations", table({padded}))});
  for (bool is_privileged : {false, true}) {
    Class* klass = loader.define(probe.build(), {.name = {}, .is_privileged = is_privileged});
    ASSERT_TRUE(klass);
    EXPECT_EQ(klass->methods[0].force_inline, is_privileged);
    EXPECT_FALSE(klass->methods[0].dont_inline);
    EXPECT_EQ(klass->fields[0].is_contended, is_privileged);
    EXPECT_EQ(klass->fields[0].contention_group_index, is_privileged ? probe.utf8("group").value : 0);
  }
}

TEST_F(Parser, KnowsItsVersions) {
  auto accepts = [&](uint16_t major, uint16_t minor, bool preview) {
    probe.major_version = major;
    probe.minor_version = minor;
    bool is_accepted = complaint(probe, {.name = {}, .preview_enabled = preview}).empty();
    EXPECT_TRUE(is_accepted || loader.error().kind == ParseError::Kind::kUnsupportedVersion);
    return is_accepted;
  };
  EXPECT_FALSE(accepts(44, 0, false));
  EXPECT_TRUE(accepts(45, 3, false));
  EXPECT_TRUE(accepts(55, 7, false));
  EXPECT_FALSE(accepts(56, 7, false));
  EXPECT_FALSE(accepts(68, kPreviewMinorVersion, true));
  EXPECT_FALSE(accepts(69, kPreviewMinorVersion, false));
  EXPECT_TRUE(accepts(69, kPreviewMinorVersion, true));
  EXPECT_FALSE(accepts(70, 0, false));
}

TEST_F(Parser, ChecksTheExpectedNameUnlessHidden) {
  EXPECT_EQ(complaint(probe, {.name = "Other"}), "Other (wrong name: Probe)");
  EXPECT_EQ(loader.error().exception_class(), "java/lang/NoClassDefFoundError");
  EXPECT_EQ(complaint(probe, {.name = "Other", .is_hidden = true}), "");
}

TEST_F(Parser, RejectsBadMembers) {
  EXPECT_EQ(complaint_after([](auto& c) { c.add_field(0, "a.b", "I"); }), "Illegal field name \"a.b\" in class Probe");
  EXPECT_EQ(complaint_after([](auto& c) { c.add_field(0, "a", "V"); }),
            "Field \"a\" in class Probe has illegal signature \"V\"");
  EXPECT_EQ(complaint_after([](auto& c) { c.add_field(kAccFinal | kAccVolatile, "a", "I"); }),
            "Illegal field modifiers in class Probe: 0x50");
  EXPECT_EQ(complaint_after([](auto& c) { c.add_method(kAccAbstract | kAccStatic, "a", "()V", {}); }),
            "Method a in class Probe has illegal modifiers: 0x408");
  EXPECT_EQ(complaint_after([](auto& c) { c.add_method(0, "a", "()V", {}); }),
            "Absent Code attribute in method that is not native or abstract in class file Probe");
  EXPECT_EQ(complaint_after([](auto& c) { c.add_method(kAccNative, "a", "(" + std::string(255, 'I') + ")V", {}); }),
            "Too many arguments in method signature in class file Probe");
  EXPECT_EQ(complaint_after([](auto& c) { c.add_run("(J)V", {.instructions = {kReturn}, .max_locals = 1}); }),
            "Arguments can't fit into locals in class file Probe");
  EXPECT_EQ(complaint_after([](auto& c) { c.add_run("()V", {.instructions = {kReturn}, .handlers = {{0, 2, 0, 0}}}); }),
            "Illegal exception table range in class file Probe");
}

TEST_F(Parser, FindsADuplicateAmongTheMostMembers) {
  for (int i = 0; i < 65534; ++i)
    probe.add_field(0, "f" + std::to_string(i % 256), "LT" + std::to_string(i / 256) + ";");
  EXPECT_EQ(complaint(probe), "");
  probe.add_field(0, "f9", "LT9;");
  EXPECT_EQ(complaint(probe), "Duplicate field name \"f9\" with signature \"LT9;\" in class file Probe");
}

TEST_F(Parser, HidesAttributesThatTheVersionDoesNotDefine) {
  probe.attributes = {probe.attribute("NestHost", {U2{999}})};
  EXPECT_EQ(complaint(probe), "Nest-host class_info_index 999 has bad constant type in class file Probe");
  probe.major_version = 54;
  Class* klass = loader.define(probe);
  ASSERT_TRUE(klass);
  EXPECT_FALSE(klass->attributes.find(*klass->pool, "NestHost"));
}

TEST_F(Parser, RequiresBootstrapMethods) {
  probe.constant(ConstantTag::kInvokeDynamic, {U2{0}, probe.name_and_type("site", "()V")});
  EXPECT_EQ(complaint(probe), "Missing BootstrapMethods attribute in class file Probe");
  probe.attributes = {probe.attribute("BootstrapMethods", table({}))};
  EXPECT_EQ(complaint(probe), "Short length on BootstrapMethods in class file Probe");
}

TEST(ClassFileText, ModifiedUtf8) {
  using namespace std::string_view_literals;
  EXPECT_TRUE(is_modified_utf8("plain text, \xc0\x80\xc3\xa9\xed\xa0\x80", false));
  for (std::string_view bad :
       {"eight ch\0and more"sv, "\x80"sv, "\xc3"sv, "\xe2\x82"sv, "\xc3("sv, "\xf0\x9f\x98\x80"sv})
    EXPECT_FALSE(is_modified_utf8(bad, true));
  EXPECT_FALSE(is_modified_utf8("\xc1\x81", false));
  EXPECT_TRUE(is_modified_utf8("\xc1\x81", true));
}

TEST(ClassFileText, NamesAndDescriptors) {
  using enum NameGrammar::Fault;
  NameGrammar old(48), current(49);
  EXPECT_TRUE(current.is_field_name("a-b <c>"));
  EXPECT_FALSE(old.is_field_name("a-b"));
  EXPECT_FALSE(current.is_method_name("<main>"));
  for (const char* bad : {"", "/a", "a/", "a//b", "a.b", "La;", "[", "[V", "[II"})
    EXPECT_EQ(current.check_class_name(bad), kMalformed) << bad;
  for (const char* bad : {"", "(", "()", "(V)V", "()VV", "(La)V", "I"})
    EXPECT_EQ(current.check_method_descriptor(bad), kMalformed) << bad;
  EXPECT_EQ(current.check_method_descriptor("(La)b;[[J)[La/b;"), kNone);
  EXPECT_EQ(current.check_field_descriptor("L;"), kBadClassName);
  EXPECT_EQ(current.check_field_descriptor(std::string(255, '[') + "I"), kNone);
  EXPECT_EQ(current.check_field_descriptor(std::string(256, '[') + "I"), kTooManyDimensions);
}

}  // namespace
}  // namespace weft::classfile_test
