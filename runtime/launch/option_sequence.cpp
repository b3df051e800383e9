// The options as a whole: where they come from, their order, and what must hold once all have been seen.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/text.h"
#include "base/units.h"
#include "runtime/launch/option_parser.h"

namespace weft {
namespace {

constexpr std::string_view kOptionsFilePrefix = "-XX:VMOptionsFile=", kFlagsFilePrefix = "-XX:Flags=";
constexpr size_t kMinimumStackOption = 128 * kKiB;

bool is_from_launcher(std::string_view option) {
  return option.starts_with("-Djava.class.path") || option.starts_with("-Dsun.java.command") ||
         option.starts_with("-Dsun.java.launcher");
}

}  // namespace

OptionParser::Outcome OptionParser::parse(const std::vector<std::string>& command_line,
                                          EnvironmentOptions environment) {
  std::vector<GivenOption> options;
  if (Outcome error = gather_variable("JAVA_TOOL_OPTIONS", environment.before, options)) return error;
  if (Outcome error = gather(command_line, OptionOrigin::kCommandLine, options)) return error;
  if (Outcome error = gather_variable("_JAVA_OPTIONS", environment.after, options)) return error;
  if (Outcome error = prepend_flags_file(options)) return error;
  // This one also covers the options before it.
  for (const GivenOption& option : options) {
    if (option.text == "-XX:+IgnoreUnrecognizedVMOptions") flags_.IgnoreUnrecognizedVMOptions = true;
  }
  for (const auto& [text, origin] : options) {
    origin_ = origin;
    // Programs start other VMs with this list, so it has the flags file and not its contents.
    if (origin != OptionOrigin::kFlagsFile && !is_from_launcher(text)) arguments_.vm_options.push_back(text);
    if (std::string_view flag = text; consume_prefix(flag, "-XX:")) flag_options_.emplace_back(flag);
    if (text.starts_with(kFlagsFilePrefix)) continue;
    if (Outcome error = parse_option(text)) return error;
  }
  settle_properties();
  if (Outcome error = apply_old_gc_log_options()) return error;
  if (Outcome error = choose_collector()) return error;
  return check_combination();
}

OptionParser::Outcome OptionParser::gather_variable(std::string_view name, std::string_view text,
                                                    std::vector<GivenOption>& options) {
  const std::optional<std::vector<std::string>> words = split_options(text);
  if (!words) return OptionError{fmt::format("Unmatched quote in {}", name)};
  return gather(*words, OptionOrigin::kEnvironment, options);
}

// An options file's contents take its place.
OptionParser::Outcome OptionParser::gather(const std::vector<std::string>& words, OptionOrigin origin,
                                           std::vector<GivenOption>& options) {
  for (std::string_view word : words) {
    if (!consume_prefix(word, kOptionsFilePrefix)) {
      options.push_back({std::string(word), origin});
      continue;
    }
    std::vector<std::string> contents;
    if (Outcome error = read_words("options", word, contents)) return error;
    for (std::string& text : contents) {
      if (text.starts_with(kOptionsFilePrefix))
        return OptionError{"A VM options file may not refer to a VM options file."};
      options.push_back({std::move(text), origin});
    }
  }
  return {};
}

// Only the last -XX:Flags counts. Its words lack "-XX:", and every other option overrides them.
OptionParser::Outcome OptionParser::prepend_flags_file(std::vector<GivenOption>& options) {
  const auto last = std::find_if(options.rbegin(), options.rend(),
                                 [](const GivenOption& option) { return option.text.starts_with(kFlagsFilePrefix); });
  if (last == options.rend()) return {};
  std::vector<std::string> words;
  if (Outcome error = read_words("settings", last->text.substr(kFlagsFilePrefix.size()), words)) return error;
  std::vector<GivenOption> settings;
  for (const std::string& word : words) {
    if (word.starts_with("-XX:")) return OptionError{fmt::format("Write {} without -XX: in a settings file", word)};
    settings.push_back({"-XX:" + word, OptionOrigin::kFlagsFile});
  }
  options.insert(options.begin(), settings.begin(), settings.end());
  return {};
}

OptionParser::Outcome OptionParser::read_words(std::string_view kind, std::string_view path,
                                               std::vector<std::string>& words) {
  const std::optional<std::string> text = read_file_(std::string(path));
  if (!text) return OptionError{fmt::format("Could not open {} file '{}'", kind, path)};
  if (std::optional<std::string> fault = split_options_file(path, *text, words)) return OptionError{*fault};
  return {};
}

// Adds the one that a flag stands for, and leaves each key once: in its first place, with its last value.
void OptionParser::settle_properties() {
  auto& properties = arguments_.properties;
  if (arguments_.find_given("AutoBoxCacheMax"))
    properties.emplace_back("java.lang.Integer.IntegerCache.high", std::to_string(flags_.AutoBoxCacheMax));
  std::unordered_map<std::string_view, size_t> places;
  decltype(Arguments::properties) settled;
  for (auto& [key, value] : properties) {
    const auto [place, is_new] = places.try_emplace(key, settled.size());
    if (is_new) settled.emplace_back(key, "");
    settled[place->second].second = std::move(value);
  }
  properties = std::move(settled);
}

OptionParser::Outcome OptionParser::choose_collector() {
  const int chosen = flags_.UseG1GC + flags_.UseZGC + flags_.UseSerialGC + flags_.UseParallelGC +
                     flags_.UseShenandoahGC + flags_.UseEpsilonGC;
  if (chosen > 1) return OptionError{"Multiple garbage collectors selected", OptionError::Channel::kInitialization};
  if (chosen == 0 && arguments_.find_given("UseG1GC")) {
    return OptionError{"Garbage collector not selected (default collector explicitly disabled)",
                       OptionError::Channel::kInitialization};
  }
  if (std::exchange(flags_.UseShenandoahGC, false)) {
    warnings_.emplace_back("-XX:+UseShenandoahGC selects Weft's colored-pointer collector, as -XX:+UseZGC does");
    flags_.UseZGC = true;
  }
  if (std::exchange(flags_.UseEpsilonGC, false)) {
    warnings_.emplace_back("-XX:+UseEpsilonGC selects Weft's serial collector, which does collect");
    flags_.UseSerialGC = true;
  }
  return {};
}

OptionParser::Outcome OptionParser::check_combination() {
  if (flags_.ThreadStackSize == 0) flags_.ThreadStackSize = Flags().ThreadStackSize;
  if (flags_.ThreadStackSize * kKiB < kMinimumStackOption) {
    return OptionError{fmt::format("\nThe Java thread stack size specified is too small. Specify at least {}k",
                                   kMinimumStackOption / kKiB),
                       OptionError::Channel::kStdout};
  }
  if (flags_.MinHeapSize > flags_.InitialHeapSize) {
    if (flags_.MaxHeapSize != 0 && flags_.MinHeapSize > flags_.MaxHeapSize) {
      return OptionError{"Incompatible minimum and maximum heap sizes specified",
                         OptionError::Channel::kInitialization};
    }
    flags_.InitialHeapSize = std::max(flags_.MinHeapSize, kMiB);
  }
  if (flags_.TieredStopAtLevel == 0) flags_.UseCompiler = false;
  if (flags_.DumpPerfMapAtExit) flags_.DumpPerfMap = true;
  return {};
}

}  // namespace weft
