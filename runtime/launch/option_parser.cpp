// Every option but -XX, which flag_options.cpp handles.
#include "runtime/launch/option_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "base/units.h"
#include "runtime/launch/log_options.h"
#include "runtime/launch/system_properties.h"

namespace weft {
namespace {

constexpr size_t kMinimumStackOption = 128 * kKiB, kMaximumStackOption = kGiB;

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

struct HeapOption {
  std::string_view option, description;
  size_t Flags::* flag;
  size_t Flags::* second_flag = flag;
};

constexpr HeapOption kHeapOptions[] = {
    {"-Xmx", "maximum heap size", &Flags::MaxHeapSize},
    {"-Xms", "initial heap size", &Flags::InitialHeapSize},
    {"-Xmn", "initial young generation size", &Flags::NewSize, &Flags::MaxNewSize},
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

std::optional<std::vector<std::string>> split_options(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char c : text) {
    if (!quote && std::isspace(static_cast<unsigned char>(c))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == quote) {
      quote = 0;
    } else if (!quote && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  if (quote) return std::nullopt;
  return words;
}

OptionError unsupported_option(std::string_view option) {
  return {fmt::format("Option {} is not supported by Weft", option)};
}

OptionError invalid_log_option(std::string_view option, std::string detail) {
  return {.message = fmt::format("Invalid -Xlog option '{}', see error log for details.", option),
          .log_detail = std::move(detail)};
}

OptionParser::Outcome OptionParser::parse(const std::vector<std::string>& options) {
  // This one also covers the options before it.
  for (const std::string& option : options) {
    if (option == "-XX:+IgnoreUnrecognizedVMOptions") flags_.IgnoreUnrecognizedVMOptions = true;
  }
  for (const std::string& option : options) {
    if (Outcome error = parse_option(option)) return error;
  }
  if (Outcome error = apply_old_gc_log_options()) return error;
  return check_combination();
}

OptionParser::Outcome OptionParser::parse_option(std::string_view option) {
  if (!starts_with_one_of(option, {"-Djava.class.path", "-Dsun.java.command", "-Dsun.java.launcher"})) {
    arguments_.vm_options.emplace_back(option);
  }
  if (consume_prefix(option, "-D")) return parse_property(option);
  if (consume_prefix(option, "-XX:VMOptionsFile=")) return parse_options_file(option);
  if (consume_prefix(option, "-XX:")) return parse_flag(option);
  if (starts_with_one_of(option, {"-agentlib:", "-agentpath:", "-javaagent:", "-Xrun"})) {
    return unsupported_option(option);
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

OptionParser::Outcome OptionParser::parse_options_file(std::string_view path) {
  if (in_options_file_) return OptionError{"A VM options file may not refer to a VM options file."};
  const std::optional<std::string> text = read_text_file(std::string(path));
  if (!text) return OptionError{fmt::format("Could not open options file '{}'", path)};
  const auto options = split_options(*text);
  if (!options) return OptionError{fmt::format("Unmatched quote in {}", path)};
  in_options_file_ = true;
  for (const std::string& option : *options) {
    if (Outcome error = parse_option(option)) return error;
  }
  in_options_file_ = false;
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
    set_property(arguments_, key, value);
  }
  return {};
}

void OptionParser::add_numbered_property(std::string_view prefix, std::string_view value) {
  const auto number = std::count_if(arguments_.properties.begin(), arguments_.properties.end(),
                                    [&](const auto& property) { return property.first.starts_with(prefix); });
  set_property(arguments_, fmt::format("{}{}", prefix, number), value);
}

OptionParser::Outcome OptionParser::parse_long_option(std::string_view option) {
  for (const ModuleOption& known : kModuleOptions) {
    if (!consume_prefix(option, known.option)) continue;
    if (known.repeatable) {
      add_numbered_property(fmt::format("{}.", known.property), option);
    } else {
      set_property(arguments_, known.property, option);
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
    set_property(arguments_, "sun.misc.unsafe.memory.access", option);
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
  for (const auto& earlier : arguments_.module_patches) {
    if (module == "java.base" && earlier.first == module) {
      return OptionError{"Cannot specify java.base more than once to --patch-module",
                         OptionError::Channel::kInitialization};
    }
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
  for (const HeapOption& known : kHeapOptions) {
    if (!option.starts_with(known.option)) continue;
    const std::optional<size_t> size = parse_size(option.substr(known.option.size()));
    if (!size || (*size == 0 && known.option != "-Xms")) {
      return OptionError{fmt::format("Invalid {}: {}", known.description, option)};
    }
    flags_.*known.flag = flags_.*known.second_flag = *size;
    return {};
  }
  if (option.starts_with("-Xss")) return parse_stack_size(option);
  if (option.starts_with("-Xverify")) return parse_verification(option);
  if (is_one_of(option, {"-Xshare:on", "-Xshare:dump"})) return unsupported_option(option);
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
  } else if (option == "-Xcheck:jni") {
    warnings_.emplace_back("Ignoring option -Xcheck:jni, which Weft does not support");
  } else if (!is_one_of(option, {"-Xshare:off", "-Xshare:auto", "-Xnoclassgc", "-Xdebug"})) {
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
  flags_.ThreadStackSize = align_up(*size, kKiB) / kKiB;
  return {};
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
  if (print_gc_details_) deprecate("-XX:+PrintGCDetails", "gc*");
  const std::string_view selection = print_gc_details_ ? "gc*" : "gc";
  if (gc_log_file_) {
    const bool needs_quotes = !gc_log_file_->starts_with('"') && gc_log_file_->find(':') != std::string::npos;
    return parse_log(fmt::format("-Xlog:{0}:{1}{2}{1}", selection, needs_quotes ? "\"" : "", *gc_log_file_));
  }
  if (!verbose_gc_ && !flags_.PrintGC && !print_gc_details_) return {};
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

OptionParser::Outcome OptionParser::check_combination() {
  if (collectors_.size() > 1) {
    return OptionError{"Multiple garbage collectors selected", OptionError::Channel::kInitialization};
  }
  if (collectors_.empty() && default_collector_withdrawn_) {
    return OptionError{"Garbage collector not selected (default collector explicitly disabled)",
                       OptionError::Channel::kInitialization};
  }
  if (!collectors_.empty() && collectors_[0] == "UseEpsilonGC") return unsupported_option("-XX:+UseEpsilonGC");
  if (!collectors_.empty() && collectors_[0] == "UseShenandoahGC") {
    warnings_.emplace_back("-XX:+UseShenandoahGC selects Weft's colored-pointer collector, as -XX:+UseZGC does");
    flags_.UseZGC = true;
  }
  if (flags_.ThreadStackSize == 0) flags_.ThreadStackSize = Flags().ThreadStackSize;
  if (flags_.ThreadStackSize * kKiB < kMinimumStackOption) {
    return OptionError{fmt::format("\nThe Java thread stack size specified is too small. Specify at least {}k",
                                   kMinimumStackOption / kKiB),
                       OptionError::Channel::kStdout};
  }
  if (flags_.TieredStopAtLevel == 0) flags_.UseCompiler = false;
  return {};
}

}  // namespace weft
