#include "runtime/launch/option_parser.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "base/flag_table.h"
#include "base/units.h"
#include "runtime/launch/foreign_flags.h"

namespace weft {
namespace {

std::optional<std::string> read_sample_file(const std::string& path) {
  if (path == "saved") return "\xef\xbb\xbf# Don't edit\r\n-Xmx64m # small\r\n\"-Dk=é #1\"\r\n-XX:+Foo -Dj=a#b";
  if (path == "settings") return "# Flags\n+UseSerialGC MaxHeapSize=32m ErrorFile='a b'\n";
  if (path == "nested") return "-XX:VMOptionsFile=nested";
  if (path == "prefixed") return "-XX:+UseSerialGC";
  if (path == "wide") return std::string("\xff\xfe-\0e\0a\0", 8);
  return read_options_file(path);
}

struct Parsed {
  explicit Parsed(std::string_view line, EnvironmentOptions environment = {})
      : error(parser.parse(split_options(line).value(), environment)) {}

  std::string message() const { return error ? error->message : ""; }
  std::string property(std::string_view key) const {
    for (const auto& [name, value] : arguments.properties) {
      if (name == key) return value;
    }
    return "(unset)";
  }
  // Each output, with the tag sets that it takes at level info.
  std::string logged() const {
    std::string text;
    for (const LogOutputConfig& output : parser.log_config().outputs) {
      std::string tags;
      for (size_t topic = 0; topic < kLogTopicCount; topic++) {
        if (output.takes(static_cast<LogTopic>(topic), LogLevel::kInfo)) tags.append(" ").append(kLogTopicTags[topic]);
      }
      if (!tags.empty()) text.append(output.name).append(tags).append(";");
    }
    return text + message();
  }

  Arguments arguments;
  Flags values;
  OptionParser parser{arguments, values, read_sample_file};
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

TEST(Options, LogSelectionsMatchTagSets) {
  EXPECT_EQ(Parsed("").logged(), "");
  EXPECT_EQ(Parsed("-Xlog:gc").logged(), "stdout gc;");
  EXPECT_EQ(Parsed("-Xlog:HEAP+gc=Trace,safepoint=warning").logged(), "stdout gc,heap;");
  EXPECT_EQ(Parsed("-Xlog:class*,load*=off").logged(), "stdout class,unload;");
  EXPECT_EQ(Parsed("-Xlog -Xlog:gc*=off,logging=error").logged(), "stdout cds class,load class,unload safepoint;");
  EXPECT_EQ(Parsed("-Xlog:gc:a -verbose -Xlog:disable -Xlog:safepoint:stderr").logged(), "stderr safepoint;");
}

TEST(Options, LogSelectionsThatMatchNothingDrawAWarning) {
  const Parsed parsed("-Xlog:gc,gc+age=trace,jni+resolve=off");
  EXPECT_EQ(parsed.logged(), "stdout gc;");
  EXPECT_EQ(parsed.parser.warnings(),
            std::vector<std::string>{"Ignoring log selection 'gc+age=trace', for which Weft has no messages"});
}

TEST(Options, ALogOutputHasOneNameAndKeepsItsFirstOptions) {
  const Parsed parsed(R"('-Xlog:gc:"a:b"::filecount=3,filesize=2k' '-Xlog:safepoint:file="a:b":tg,pid:filecount=9')");
  EXPECT_EQ(parsed.logged(), "file=a:b gc safepoint;");
  const LogOutputConfig& file = parsed.parser.log_config().outputs.back();
  EXPECT_EQ(file.file_count, 3U);
  EXPECT_EQ(file.file_size, 2 * kKiB);
  EXPECT_EQ(file.decorators, bit_of(LogDecorator::kPid) | bit_of(LogDecorator::kTags));
  EXPECT_EQ(parsed.parser.log_config().warnings.size(), 1U);
}

TEST(Options, OldCollectorLogOptionsActLast) {
  EXPECT_EQ(Parsed("-verbose:gc -Xlog:disable").logged(), "stdout gc;");
  EXPECT_EQ(Parsed("-Xloggc:a:b -verbose:gc -XX:+PrintGC").logged(), "file=a:b gc;");
  EXPECT_EQ(Parsed("-XX:+PrintGCDetails -Xloggc:a").logged(), Parsed("-Xlog:gc*:a").logged());
  EXPECT_EQ(Parsed("-XX:+PrintGCDetails -XX:-PrintGCDetails").logged(), "");
}

TEST(Options, AsynchronousLogModes) {
  EXPECT_EQ(Parsed("-Xlog:async").parser.log_config().async, LogOverflow::kDrop);
  EXPECT_EQ(Parsed("-Xlog:async:stall").parser.log_config().async, LogOverflow::kStall);
  EXPECT_EQ(Parsed("-Xlog:async:wait").message(),
            "Invalid -Xlog option '-Xlog:async:wait', see error log for details.");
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

TEST(Options, EachForeignFlagIsListedOnceAndFound) {
  std::set<std::string_view> seen;
  for (const ForeignFlag& flag : foreign_flags()) {
    EXPECT_TRUE(seen.insert(flag.name).second && !find_flag(flag.name)) << flag.name;
    EXPECT_EQ(find_foreign_flag(flag.name).value().name.data(), flag.name.data());
  }
  for (std::string_view part : {"TLABSiz", "LABSize", "UseTLAB UseThreadPriorities", " ", "!", "ZeroTLAB "})
    EXPECT_FALSE(find_foreign_flag(part)) << part;
}

TEST(Options, IgnoredFlagsAreCheckedAndRemembered) {
  const Parsed parsed(
      "-XX:MetaspaceSize=1k -XX:-UseTLAB -XX:JavaPriority1_To_OSPriority=-1 -XX:NativeMemoryTracking=off");
  EXPECT_EQ(parsed.arguments.find_given("MetaspaceSize")->value, "1024");
  EXPECT_EQ(parsed.arguments.find_given("UseTLAB")->value, "false");
  EXPECT_EQ(parsed.message(), "");
  EXPECT_TRUE(parsed.parser.warnings().empty());
  EXPECT_EQ(Parsed("-XX:NewRatio=x").message(), "Improperly specified VM option 'NewRatio=x'");
  EXPECT_EQ(Parsed("-XX:+PrintInlining -XX:-PrintCodeCache").parser.warnings(),
            std::vector<std::string>{"Ignoring option PrintInlining, which Weft does not support"});
}

TEST(Options, CumulativeAndFixedFlags) {
  EXPECT_STREQ(Parsed("-XX:OnError=a -XX:OnError=b").values.OnError, "a;b");
  EXPECT_STREQ(Parsed("-XX:OnError=a -XX:OnError:=b").values.OnError, "b");
  EXPECT_STREQ(Parsed("-XX:ErrorFile=a -XX:ErrorFile=b").values.ErrorFile, "b");
  EXPECT_EQ(Parsed("-XX:ObjectAlignmentInBytes=16").values.ObjectAlignmentInBytes, 8);
  EXPECT_NE(Parsed("-XX:ObjectAlignmentInBytes=x").message(), "");
}

TEST(Options, AnOptionsFileMayHaveAMarkCarriageReturnsAndComments) {
  const Parsed parsed("-Xmx8m -XX:VMOptionsFile=saved -XX:+IgnoreUnrecognizedVMOptions");
  EXPECT_EQ(parsed.message(), "");
  EXPECT_EQ(parsed.arguments.vm_options, (std::vector<std::string>{"-Xmx8m", "-Xmx64m", "-Dk=é #1", "-XX:+Foo",
                                                                   "-Dj=a#b", "-XX:+IgnoreUnrecognizedVMOptions"}));
}

TEST(Options, AFlagsFileComesFirstAndEachFlagKnowsItsOrigin) {
  const Parsed parsed("-Xmx64m -XX:Flags=absent -XX:Flags=settings", {.before = "-Xms4m -Xmx1g", .after = ""});
  EXPECT_EQ(parsed.values.MaxHeapSize, 64 * kMiB);
  EXPECT_STREQ(parsed.values.ErrorFile, "a b");
  EXPECT_EQ(parsed.arguments.find_given("MaxHeapSize")->origin, OptionOrigin::kCommandLine);
  EXPECT_EQ(parsed.arguments.find_given("MinHeapSize")->origin, OptionOrigin::kEnvironment);
  EXPECT_EQ(parsed.arguments.find_given("UseSerialGC")->origin, OptionOrigin::kFlagsFile);
}

TEST(Options, FaultyFilesAreExplained) {
  EXPECT_EQ(Parsed("-XX:Flags=absent").message(), "Could not open settings file 'absent'");
  EXPECT_EQ(Parsed("-XX:Flags=prefixed").message(), "Write -XX:+UseSerialGC without -XX: in a settings file");
  EXPECT_EQ(Parsed("-XX:VMOptionsFile=nested").message(), "A VM options file may not refer to a VM options file.");
  EXPECT_EQ(Parsed("-XX:VMOptionsFile=wide").message(),
            "Options file 'wide' holds a zero byte. If it is UTF-16, save it as UTF-8");
  EXPECT_EQ(Parsed("-XX:VMOptionsFile=/dev/zero").message(), "Options file '/dev/zero' is larger than 4 MiB");
}

TEST(Options, TheThroughputCollectorsAreAccepted) {
  const Parsed parsed("-XX:+UseSerialGC -XX:-UseSerialGC -XX:+UseParallelGC");
  EXPECT_EQ(parsed.message(), "");
  EXPECT_TRUE(parsed.values.UseParallelGC);
  EXPECT_FALSE(parsed.values.UseSerialGC);
  EXPECT_EQ(Parsed("-XX:+UseSerialGC -XX:+UseParallelGC").message(), "Multiple garbage collectors selected");
}

TEST(Options, WhatWeftLacksIsRefusedByName) {
  for (const auto& [option, reason] :
       std::map<std::string, std::string>{{"-agentlib:jdwp=server=y", "has no debugger"},
                                          {"-agentpath:a.so", "has no JVMTI for native agents"},
                                          {"-XX:StartFlightRecording", "has no flight recorder"},
                                          {"-XX:StartFlightRecording:filename=a", "has no flight recorder"},
                                          {"-XX:+AllowRedefinitionToAddDeleteMethods", "cannot redefine classes"}}) {
    EXPECT_EQ(Parsed(option).message(), fmt::format("Option {} is not supported by Weft, which {}", option, reason));
  }
  EXPECT_EQ(Parsed("-XX:-AllowRedefinitionToAddDeleteMethods").message(), "");
  EXPECT_EQ(Parsed("-XX:+IgnoreUnrecognizedVMOptions -XX:StartFlightRecording").parser.warnings(),
            std::vector<std::string>{"Ignoring option StartFlightRecording, as Weft has no flight recorder"});
  EXPECT_EQ(Parsed("-XX:+UseSerialGC -XX:-UseSerialGC -XX:+UseG1GC -XX:+UseG1GC").message(), "");
}

}  // namespace
}  // namespace weft
