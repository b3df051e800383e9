// Turns the VM's options into Arguments and Flags. It prints nothing and touches no global, so tests can drive it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/flags.h"
#include "base/log_config.h"
#include "runtime/launch/arguments.h"

namespace weft {

struct OptionError {
  // Scripts depend on where HotSpot reports each mistake.
  enum class Channel { kStderr, kStdout, kInitialization };

  std::string message;
  Channel channel = Channel::kStderr;
  std::string log_detail{};  // For log_configuration_error(), ahead of the message.
};

// Splits at white space; quotes of either kind group words. Nothing if a quote is left open.
std::optional<std::vector<std::string>> split_options(std::string_view text);

class OptionParser {
 public:
  using Outcome = std::optional<OptionError>;

  OptionParser(Arguments& arguments, Flags& values) : arguments_(arguments), flags_(values) {}

  // All the options at once. A later one overrides an earlier one.
  Outcome parse(const std::vector<std::string>& options);

  bool has_chosen_collector() const { return !collectors_.empty(); }
  const std::vector<std::string>& warnings() const { return warnings_; }
  const LogConfig& log_config() const { return log_config_; }
  bool wants_log_help() const { return wants_log_help_; }

 private:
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
  Outcome parse_options_file(std::string_view path);
  Outcome unrecognized(std::string_view option) const;
  Outcome check_combination();
  void add_numbered_property(std::string_view prefix, std::string_view value);

  Arguments& arguments_;
  Flags& flags_;
  std::vector<std::string> warnings_;
  LogConfig log_config_;
  bool wants_log_help_ = false;
  // With PrintGC, the options from before -Xlog. They act after all others.
  bool verbose_gc_ = false, print_gc_details_ = false;
  std::optional<std::string> gc_log_file_;
  std::vector<std::string_view> collectors_;
  bool default_collector_withdrawn_ = false;
  bool in_options_file_ = false;
};

// The error for something that HotSpot has and Weft has not.
OptionError unsupported_option(std::string_view option);
OptionError invalid_log_option(std::string_view option, std::string detail);

// Levenshtein's, blind to case.
size_t edit_distance(std::string_view from, std::string_view to);

}  // namespace weft
