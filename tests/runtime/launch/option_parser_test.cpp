#include "runtime/launch/option_parser.h"

#include <gtest/gtest.h>

#include "base/flag_table.h"
#include "base/units.h"
#include "runtime/launch/foreign_flags.h"

namespace weft {
namespace {

struct Parsed {
  explicit Parsed(std::string_view line) : error(parser.parse(split_options(line).value())) {}

  std::string message() const { return error ? error->message : ""; }
  std::string property(std::string_view key) const {
    for (const auto& [name, value] : arguments.properties) {
      if (name == key) return value;
    }
    return "(unset)";
  }

  Arguments arguments;
  Flags values;
  OptionParser parser{arguments, values};
  OptionParser::Outcome error;
};

TEST(Options, QuotesGroupWords) {
  EXPECT_EQ(split_options(" -Da='b c'\t\"it's\"\r\n''"), (std::vector<std::string>{"-Da=b c", "it's", ""}));
  EXPECT_EQ(split_options("-Da='b"), std::nullopt);
}

TEST(Options, TheLastOneWins) {
  const Parsed parsed("-Xmx1k -Xmx64m -Xss1k -Xss2m -Da=1 -Da=2=3 -Db -Xint -Xmixed -Xmn8m");
  EXPECT_EQ(parsed.message(), "");
  EXPECT_EQ(parsed.values.MaxHeapSize, 64 * kMiB);
  EXPECT_EQ(parsed.values.ThreadStackSize, 2048U);
  EXPECT_EQ(parsed.values.NewSize, 8 * kMiB);
  EXPECT_EQ(parsed.values.MaxNewSize, 8 * kMiB);
  EXPECT_TRUE(parsed.values.UseCompiler);
  EXPECT_EQ(parsed.property("a"), "2=3");
  EXPECT_EQ(parsed.property("b"), "");
  EXPECT_EQ(parsed.arguments.properties.size(), 2U);
}

TEST(Options, ModuleOptionsBecomeProperties) {
  const Parsed parsed("--add-opens=a/b=c --add-modules=m --add-opens=d/e=f --module-path=lib --patch-module=m=x:y");
  EXPECT_EQ(parsed.property("jdk.module.addopens.0"), "a/b=c");
  EXPECT_EQ(parsed.property("jdk.module.addopens.1"), "d/e=f");
  EXPECT_EQ(parsed.property("jdk.module.addmods.0"), "m");
  EXPECT_EQ(parsed.property("jdk.module.path"), "lib");
  EXPECT_EQ(parsed.property("jdk.module.patch.0"), "m=x:y");
  EXPECT_EQ(parsed.arguments.module_patches.at(0).second, "x:y");
}

TEST(Options, ModulePropertiesCannotBeSetDirectly) {
  const Parsed parsed("-Djdk.module.addopens.0=a/b=c -Djdk.module.main=m");
  EXPECT_EQ(parsed.property("jdk.module.addopens.0"), "(unset)");
  EXPECT_EQ(parsed.property("jdk.module.main"), "m");
  EXPECT_EQ(parsed.parser.warnings().size(), 1U);
}

TEST(Options, AssertionRulesKeepTheirOrder) {
  const Parsed parsed("-ea -esa -dsa -da:a.b... -enableassertions:a.b.C -ea:...");
  EXPECT_TRUE(parsed.arguments.user_assertions);
  EXPECT_FALSE(parsed.arguments.system_assertions);
  std::string rules;
  for (const AssertionRule& rule : parsed.arguments.assertion_rules) {
    rules += (rule.enabled ? "+" : "-") + rule.name + (rule.is_package ? "* " : " ");
  }
  EXPECT_EQ(rules, "-a/b* +a/b/C +* ");
}

TEST(Options, LogSelectionsAndOutput) {
  const Parsed parsed("-Xlog:gc*=info,safepoint:file=gc.log:time -verbose:class -Xlog:class+load=off");
  EXPECT_TRUE(parsed.values.PrintGC);
  EXPECT_FALSE(parsed.arguments.log_class_loading);
  EXPECT_EQ(parsed.parser.log_output(), "gc.log");
  EXPECT_EQ(parsed.parser.warnings().size(), 1U);
  EXPECT_FALSE(Parsed("-verbose:gc -Xlog:disable").values.PrintGC);
}

TEST(Options, LauncherPropertiesAreNotInputArguments) {
  EXPECT_EQ(Parsed("-Djava.class.path=. -Xint -Dsun.java.command=A -Dx=y").arguments.vm_options,
            (std::vector<std::string>{"-Xint", "-Dx=y"}));
}

TEST(Options, NearMissesGetASuggestion) {
  EXPECT_EQ(Parsed("-XX:+UseG1G").message(), "Unrecognized VM option 'UseG1G'\nDid you mean '(+/-)UseG1GC'?");
  EXPECT_EQ(Parsed("-XX:maxheapsiz=1").message(),
            "Unrecognized VM option 'maxheapsiz=1'\nDid you mean 'MaxHeapSize=<value>'?");
  EXPECT_EQ(Parsed("-XX:+Foo").message(), "Unrecognized VM option 'Foo'");
  EXPECT_EQ(Parsed("-XX:").message(), "Unrecognized VM option ''");
}

TEST(Options, MalformedFlags) {
  EXPECT_EQ(Parsed("-XX:+MaxHeapSize").message(), "Unexpected +/- setting in VM option 'MaxHeapSize'");
  EXPECT_EQ(Parsed("-XX:PrintGC=true").message(), "Missing +/- setting for VM option 'PrintGC=true'");
  EXPECT_EQ(Parsed("-XX:+PrintGC=true").message(), "Improperly specified VM option 'PrintGC=true'");
  EXPECT_EQ(Parsed("-XX:MaxHeapSize").message(), "Improperly specified VM option 'MaxHeapSize'");
  EXPECT_EQ(Parsed("-XX:MaxHeapSize=").message(), "Improperly specified VM option 'MaxHeapSize='");
}

TEST(Options, IgnoringUnknownOptionsCoversEarlierOnesButNotBadValues) {
  EXPECT_EQ(Parsed("-XX:+Foo -XX:+IgnoreUnrecognizedVMOptions -Xfoo --foo").message(), "");
  EXPECT_EQ(Parsed("-XX:+IgnoreUnrecognizedVMOptions -Xmx1x").message(), "Invalid maximum heap size: -Xmx1x");
}

TEST(Options, NoFlagOfWeftIsAlsoListedAsForeign) {
  for (const ForeignFlag& flag : foreign_flags()) EXPECT_EQ(find_flag(flag.name), nullptr) << flag.name;
}

TEST(Options, WhatWeftLacksIsRefusedByName) {
  for (const std::string option : {"-XX:+UseSerialGC", "-javaagent:a.jar", "-agentlib:jdwp", "-Xshare:on",
                                   "-XX:StartFlightRecording:filename=a"}) {
    EXPECT_EQ(Parsed(option).message(), "Option " + option + " is not supported by Weft");
  }
  EXPECT_EQ(Parsed("-XX:+UseSerialGC -XX:-UseSerialGC -XX:+UseG1GC -XX:+UseG1GC").message(), "");
}

}  // namespace
}  // namespace weft
