// One option at a time, but for -XX, which flag_options.cpp handles.
#include "runtime/launch/option_parser.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "runtime/launch/log_options.h"

namespace weft {
namespace {

constexpr size_t kMaximumStackOption = kGiB;

// ModuleBootstrap reads these. A repeatable option becomes property.0, property.1 and so on.
struct ModuleOption {
  std::string_view option, property;
  bool repeatable;
};

constexpr ModuleOption kModuleOptions[] = {
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-modules=", "jdk.module.addmods", true},
    {"--add-opens=", "jdk.module.addopens", true},
    {"--add-reads=", "jdk.module.addreads", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
    {"--patch-module=", "jdk.module.patch", true},
    {"--illegal-native-access=", "jdk.module.illegal.native.access", false},
    {"--limit-modules=", "jdk.module.limitmods", false},
    {"--module-path=", "jdk.module.path", false},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
};

// Each stands for one or two flags.
struct SizeOption {
  std::string_view option, description, flag, second_flag{};
};

constexpr SizeOption kSizeOptions[] = {
    {"-Xmx", "maximum heap size", "MaxHeapSize"},
    {"-Xms", "initial heap size", "InitialHeapSize", "MinHeapSize"},
    {"-Xmn", "initial young generation size", "NewSize", "MaxNewSize"},
    {"-Xmaxjitcodesize", "maximum code cache size", "ReservedCodeCacheSize"},
};

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

bool starts_with_one_of(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool is_module_option_property(std::string_view key) {
  return std::any_of(std::begin(kModuleOptions), std::end(kModuleOptions), [&](const ModuleOption& known) {
    std::string_view rest = key;
    return consume_prefix(rest, known.property) && (rest.empty() || rest.starts_with('.'));
  });
}

}  // namespace

OptionError unsupported_option(std::string_view option, std::string_view reason) {
  return {fmt::format("Option {} is not supported by Weft{}{}", option, reason.empty() ? "" : ", which ", reason)};
}

OptionError invalid_log_option(std::string_view option, std::string detail) {
  return {.message = fmt::format("Invalid -Xlog option '{}', see error log for details.", option),
          .log_detail = std::move(detail)};
}

OptionParser::Outcome OptionParser::parse_option(std::string_view option) {
  if (consume_prefix(option, "-D")) return parse_property(option);
  if (consume_prefix(option, "-XX:")) return parse_flag(option);
  if (starts_with_one_of(option, {"-agentlib:jdwp", "-Xrunjdwp"})) return unsupported_option(option, "has no debugger");
  if (starts_with_one_of(option, {"-agentlib:", "-agentpath:", "-Xrun"}))
    return unsupported_option(option, "has no JVMTI for native agents");
  if (consume_prefix(option, "-javaagent:")) {
    const size_t equals = option.find('=');
    arguments_.agents.push_back({std::string(option.substr(0, equals))});
    if (equals != option.npos) arguments_.agents.back().options = option.substr(equals + 1);
    return parse_long_option("--add-modules=java.instrument");
  }
  if (option.starts_with("-X")) return parse_extra_option(option);
  if (option.starts_with("--")) return parse_long_option(option);
  if (option == "-verbose") {
    parse_verbose("class");
  } else if (consume_prefix(option, "-verbose:")) {
    parse_verbose(option);
  } else if (!parse_assertion_option(option)) {
    return unrecognized(option);
  }
  return {};
}

OptionParser::Outcome OptionParser::parse_property(std::string_view definition) {
  const size_t equals = std::min(definition.find('='), definition.size());
  const std::string_view key = definition.substr(0, equals);
  const std::string_view value = definition.substr(std::min(equals + 1, definition.size()));
  if (is_one_of(key, {"java.ext.dirs", "java.endorsed.dirs"}) && !value.empty()) {
    return OptionError{fmt::format("-D{} is not supported.  Use -classpath instead.", definition),
                       OptionError::Channel::kStdout};
  }
  if (is_module_option_property(key)) {
    warnings_.push_back(fmt::format("Ignoring system property {}, whose name is reserved for internal use", key));
  } else {
    arguments_.properties.emplace_back(key, value);
  }
  return {};
}

void OptionParser::add_numbered_property(std::string_view prefix, std::string_view value) {
  arguments_.properties.emplace_back(fmt::format("{}{}", prefix, property_counts_[std::string(prefix)]++), value);
}

OptionParser::Outcome OptionParser::parse_long_option(std::string_view option) {
  for (const ModuleOption& known : kModuleOptions) {
    if (!consume_prefix(option, known.option)) continue;
    if (known.repeatable) {
      add_numbered_property(fmt::format("{}.", known.property), option);
    } else {
      arguments_.properties.emplace_back(known.property, option);
    }
    return known.option == "--patch-module=" ? parse_module_patch(option) : Outcome();
  }
  if (option == "--enable-preview") {
    arguments_.enable_preview = true;
  } else if (consume_prefix(option, "--finalization=")) {
    if (!is_one_of(option, {"enabled", "disabled"})) {
      return OptionError{fmt::format("Invalid finalization value '{}', must be 'disabled' or 'enabled'.", option)};
    }
    arguments_.finalization = option == "enabled";
  } else if (consume_prefix(option, "--sun-misc-unsafe-memory-access=")) {
    if (!is_one_of(option, {"allow", "warn", "debug", "deny"})) {
      return OptionError{
          fmt::format("Value specified to --sun-misc-unsafe-memory-access not recognized: '{}'", option)};
    }
    arguments_.properties.emplace_back("sun.misc.unsafe.memory.access", option);
  } else if (option.starts_with("--illegal-access=")) {
    warnings_.push_back(fmt::format("Ignoring option {}; support was removed in 17.0", option));
  } else {
    return unrecognized(option);
  }
  return {};
}

OptionParser::Outcome OptionParser::parse_module_patch(std::string_view patch) {
  const size_t equals = patch.find('=');
  if (equals == std::string_view::npos) {
    return OptionError{"Missing '=' in --patch-module specification", OptionError::Channel::kStdout};
  }
  const std::string_view module = patch.substr(0, equals);
  // The library finds the other duplicates, but it is loaded from java.base.
  if (module == "java.base" &&
      std::ranges::any_of(arguments_.module_patches, [&](const auto& earlier) { return earlier.first == module; })) {
    return OptionError{"Cannot specify java.base more than once to --patch-module",
                       OptionError::Channel::kInitialization};
  }
  arguments_.module_patches.emplace_back(module, patch.substr(equals + 1));
  return {};
}

bool OptionParser::parse_assertion_option(std::string_view option) {
  const bool enabled = option.starts_with("-e");
  if (is_one_of(option, {"-esa", "-enablesystemassertions", "-dsa", "-disablesystemassertions"})) {
    arguments_.system_assertions = enabled;
    return true;
  }
  const size_t colon = option.find(':');
  if (!is_one_of(option.substr(0, colon), {"-ea", "-enableassertions", "-da", "-disableassertions"})) return false;
  if (colon == std::string_view::npos) {
    arguments_.user_assertions = enabled;
    return true;
  }
  std::string name(option.substr(colon + 1));
  const bool is_package = name.ends_with("...");
  if (is_package) name.resize(name.size() - 3);
  std::replace(name.begin(), name.end(), '.', '/');
  arguments_.assertion_rules.push_back({name, is_package, enabled});
  return true;
}

OptionParser::Outcome OptionParser::parse_extra_option(std::string_view option) {
  for (const SizeOption& known : kSizeOptions) {
    if (!option.starts_with(known.option)) continue;
    const std::optional<size_t> size = parse_size(option.substr(known.option.size()));
    if (!size || (*size == 0 && known.option != "-Xms")) {
      return OptionError{fmt::format("Invalid {}: {}", known.description, option)};
    }
    if (Outcome error = parse_flag(fmt::format("{}={}", known.flag, *size))) return error;
    return known.second_flag.empty() ? Outcome() : parse_flag(fmt::format("{}={}", known.second_flag, *size));
  }
  if (option.starts_with("-Xss")) return parse_stack_size(option);
  if (option.starts_with("-Xverify")) return parse_verification(option);
  if (starts_with_one_of(option, {"-Xbootclasspath:", "-Xbootclasspath/p:"})) {
    return OptionError{fmt::format("{} is no longer a supported option.", option.substr(0, option.find(':'))),
                       OptionError::Channel::kStdout};
  }

  if (is_one_of(option, {"-Xint", "-Xmixed"})) {
    flags_.UseCompiler = option == "-Xmixed";
  } else if (option == "-Xbatch") {
    flags_.BackgroundCompilation = false;
  } else if (option == "-Xcomp") {
    flags_.UseCompiler = true;
    flags_.BackgroundCompilation = false;
    flags_.CompileThreshold = 1;
  } else if (is_one_of(option, {"-Xshare:off", "-Xshare:auto", "-Xshare:on", "-Xshare:dump"})) {
    flags_.UseSharedSpaces = option == "-Xshare:auto" || option == "-Xshare:on";
    flags_.RequireSharedSpaces = option == "-Xshare:on";
    flags_.DumpSharedSpaces = option == "-Xshare:dump";
  } else if (option == "-Xrs") {
    flags_.ReduceSignalUsage = true;
  } else if (consume_prefix(option, "-Xbootclasspath/a:")) {
    for (std::string_view entry : split_text(option, ':')) {
      if (!entry.empty()) arguments_.boot_class_path.emplace_back(entry);
    }
  } else if (consume_prefix(option, "-Xloggc:")) {
    gc_log_file_ = option;
  } else if (option.starts_with("-Xlog")) {
    return parse_log(option);
  } else if (starts_with_one_of(option, {"-Xminf", "-Xmaxf"})) {
    const std::optional<double> share = parse_number<double>(option.substr(std::string_view("-Xminf").size()));
    if (!share || !(*share >= 0 && *share <= 1)) return OptionError{fmt::format("Bad free heap share: {}", option)};
  } else if (option == "-Xinternalversion") {
    wants_version_ = true;
  } else if (option == "-Xcheck:jni") {
    warnings_.emplace_back("Ignoring option -Xcheck:jni, which Weft does not support");
  } else if (!is_one_of(option, {"-Xnoclassgc", "-Xdebug"})) {
    return unrecognized(option);
  }
  return {};
}

OptionParser::Outcome OptionParser::parse_stack_size(std::string_view option) {
  const std::optional<size_t> size = parse_size(option.substr(std::string_view("-Xss").size()));
  if (!size || *size > kMaximumStackOption) {
    return OptionError{fmt::format("Invalid thread stack size: {}{}", option,
                                   size ? "\nThe specified size exceeds the maximum representable size." : "")};
  }
  return parse_flag(fmt::format("ThreadStackSize={}", align_up(*size, kKiB) / kKiB));
}

OptionParser::Outcome OptionParser::parse_verification(std::string_view option) {
  if (!is_one_of(option, {"-Xverify", "-Xverify:all", "-Xverify:remote", "-Xverify:none"})) {
    return OptionError{fmt::format("Unrecognized verification option: {}", option)};
  }
  flags_.BytecodeVerificationLocal = is_one_of(option, {"-Xverify", "-Xverify:all"});
  flags_.BytecodeVerificationRemote = option != "-Xverify:none";
  if (!flags_.BytecodeVerificationRemote) {
    warnings_.emplace_back("Options -Xverify:none and -noverify were deprecated in JDK 13");
  }
  return {};
}

void OptionParser::parse_verbose(std::string_view subject) {
  if (subject == "gc") {
    verbose_gc_ = true;
  } else if (subject == "class") {
    for (LogTopic topic : {LogTopic::kClassLoad, LogTopic::kClassUnload})
      log_config_.outputs.front().levels[static_cast<size_t>(topic)] = LogLevel::kInfo;
  } else {
    warnings_.push_back(fmt::format("Ignoring option -verbose:{}, which Weft does not support", subject));
  }
}

OptionParser::Outcome OptionParser::parse_log(std::string_view option) {
  std::string_view specification = option.substr(std::string_view("-Xlog").size());
  if (!specification.empty() && !consume_prefix(specification, ":")) return invalid_log_option(option, "");
  if (specification == "help") {
    wants_log_help_ = true;
    return {};
  }
  std::vector<std::string> ignored;
  if (auto error = apply_log_option(specification, log_config_, ignored)) return invalid_log_option(option, *error);
  for (const std::string& selection : ignored)
    warnings_.push_back(fmt::format("Ignoring log selection '{}', for which Weft has no messages", selection));
  return {};
}

OptionParser::Outcome OptionParser::apply_old_gc_log_options() {
  const auto deprecate = [&](std::string_view option, std::string_view replacement) {
    log_config_.warnings.push_back(
        {LogTopic::kGc, fmt::format("{} is deprecated. Will use -Xlog:{} instead.", option, replacement)});
  };
  if (gc_log_file_) deprecate("-Xloggc", "gc:" + *gc_log_file_);
  if (flags_.PrintGC) deprecate("-XX:+PrintGC", "gc");
  if (flags_.PrintGCDetails) deprecate("-XX:+PrintGCDetails", "gc*");
  const std::string_view selection = flags_.PrintGCDetails ? "gc*" : "gc";
  if (gc_log_file_) {
    const bool needs_quotes = !gc_log_file_->starts_with('"') && gc_log_file_->find(':') != std::string::npos;
    return parse_log(fmt::format("-Xlog:{0}:{1}{2}{1}", selection, needs_quotes ? "\"" : "", *gc_log_file_));
  }
  if (!verbose_gc_ && !flags_.PrintGC && !flags_.PrintGCDetails) return {};
  // Naming stdout would reset its decorators.
  const uint32_t decorators = log_config_.outputs.front().decorators;
  Outcome error = parse_log(fmt::format("-Xlog:{}", selection));
  log_config_.outputs.front().decorators = decorators;
  return error;
}

OptionParser::Outcome OptionParser::unrecognized(std::string_view option) const {
  if (flags_.IgnoreUnrecognizedVMOptions) return {};
  return OptionError{fmt::format("Unrecognized option: {}", option)};
}

}  // namespace weft
