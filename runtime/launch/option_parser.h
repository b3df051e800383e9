// Turns the VM's options into Arguments and Flags. It prints nothing, never exits and touches no global, so tests and
// fuzzers can drive it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/flags.h"
#include "base/log_config.h"
#include "runtime/launch/arguments.h"
#include "runtime/launch/option_files.h"

namespace weft {

struct OptionError {
  // Scripts depend on where HotSpot reports each mistake.
  enum class Channel { kStderr, kStdout, kInitialization };

  std::string message;
  Channel channel = Channel::kStderr;
  std::string log_detail{};  // For log_configuration_error(), ahead of the message.
};

// The values of JAVA_TOOL_OPTIONS and _JAVA_OPTIONS, which act before and after the command line.
struct EnvironmentOptions {
  std::string_view before, after;
};

struct FlagInfo;
struct FlagOption;
struct ForeignFlag;

class OptionParser {
 public:
  using Outcome = std::optional<OptionError>;

  using FileReader = std::optional<std::string> (*)(const std::string& path);

  // The texts in `values` will point into `arguments`.
  OptionParser(Arguments& arguments, Flags& values, FileReader read_file = read_options_file)
      : arguments_(arguments), flags_(values), read_file_(read_file) {}

  // All the options at once. A later one overrides an earlier one.
  Outcome parse(const std::vector<std::string>& command_line, EnvironmentOptions environment = {});

  // Each -XX option, without that prefix.
  const std::vector<std::string>& flag_options() const { return flag_options_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  const LogConfig& log_config() const { return log_config_; }
  bool wants_log_help() const { return wants_log_help_; }
  bool wants_version() const { return wants_version_; }

 private:
  struct GivenOption {
    std::string text;
    OptionOrigin origin;
  };

  Outcome gather(const std::vector<std::string>& words, OptionOrigin origin, std::vector<GivenOption>& options);
  Outcome gather_variable(std::string_view name, std::string_view text, std::vector<GivenOption>& options);
  Outcome prepend_flags_file(std::vector<GivenOption>& options);
  Outcome read_words(std::string_view kind, std::string_view path, std::vector<std::string>& words);
  Outcome parse_option(std::string_view option);
  Outcome parse_property(std::string_view definition);
  Outcome parse_long_option(std::string_view option);
  Outcome parse_module_patch(std::string_view patch);
  bool parse_assertion_option(std::string_view option);
  Outcome parse_extra_option(std::string_view option);
  Outcome parse_stack_size(std::string_view option);
  Outcome parse_verification(std::string_view option);
  void parse_verbose(std::string_view subject);
  Outcome parse_log(std::string_view option);
  Outcome apply_old_gc_log_options();
  Outcome parse_flag(std::string_view text);
  Outcome parse_own_flag(const FlagInfo& flag, const FlagOption& option);
  Outcome parse_foreign_flag(const ForeignFlag& flag, const FlagOption& option);
  // Returns the place for its value. `name` must outlive the arguments.
  std::string& note_flag(std::string_view name);
  Outcome unrecognized(std::string_view option) const;
  Outcome choose_collector();
  Outcome check_combination();
  void settle_properties();
  void add_numbered_property(std::string_view prefix, std::string_view value);

  Arguments& arguments_;
  Flags& flags_;
  FileReader read_file_;
  OptionOrigin origin_ = OptionOrigin::kCommandLine;  // Of the option being parsed.
  std::map<std::string, size_t> property_counts_;     // By the prefix of numbered ones.
  std::vector<std::string> warnings_, flag_options_;
  LogConfig log_config_;
  bool wants_log_help_ = false, wants_version_ = false;
  // With PrintGC, the options from before -Xlog. They act after all others.
  bool verbose_gc_ = false;
  std::optional<std::string> gc_log_file_;
};

// The error for something that HotSpot has and Weft has not. `reason` completes "Weft ...".
OptionError unsupported_option(std::string_view option, std::string_view reason = "");
OptionError invalid_log_option(std::string_view option, std::string detail);

// Levenshtein's, blind to case. It may give up at `enough`.
size_t edit_distance(std::string_view from, std::string_view to, size_t enough);

}  // namespace weft
