// -XX:+Name, -XX:-Name and -XX:Name=value.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

#include "base/flag_table.h"
#include "base/text.h"
#include "runtime/launch/foreign_flags.h"
#include "runtime/launch/option_parser.h"

namespace weft {
namespace {

struct FlagOption {
  explicit FlagOption(std::string_view option)
      : has_sign(option.starts_with('+') || option.starts_with('-')),
        switched_off(option.starts_with('-')),
        text(option.substr(has_sign ? 1 : 0)),
        name(text.substr(0, text.find('='))),
        has_value(name.size() < text.size()),
        value(text.substr(has_value ? name.size() + 1 : text.size())) {}

  OptionError improper(std::string_view reason = "") const {
    return {fmt::format("{}{}Improperly specified VM option '{}'", reason, reason.empty() ? "" : "\n", text)};
  }

  OptionParser::Outcome check_form(bool is_boolean) const {
    if (is_boolean && !has_sign) return OptionError{fmt::format("Missing +/- setting for VM option '{}'", text)};
    if (!is_boolean && has_sign) return OptionError{fmt::format("Unexpected +/- setting in VM option '{}'", text)};
    if (is_boolean == has_value) return improper();
    return {};
  }

  bool has_sign, switched_off;
  std::string_view text, name;
  bool has_value;
  std::string_view value;
};

OptionError unknown_flag_error(const FlagOption& option) {
  size_t best = option.name.size() / 4 + 1;
  std::string advice;
  const auto consider = [&](std::string_view name, bool is_boolean) {
    const size_t distance = edit_distance(option.name, name);
    if (distance >= best) return;
    best = distance;
    advice = fmt::format("\nDid you mean '{}{}{}'?", is_boolean ? "(+/-)" : "", name, is_boolean ? "" : "=<value>");
  };
  for (const FlagInfo& flag : all_flags()) consider(flag.name, flag.is_boolean());
  for (const ForeignFlag& flag : foreign_flags()) consider(flag.name, flag.value == ForeignFlag::Value::kBoolean);
  return {fmt::format("Unrecognized VM option '{}'{}", option.text, advice)};
}

OptionParser::Outcome assign_flag(const FlagInfo& flag, const FlagOption& option, Flags& values) {
  if (OptionParser::Outcome error = option.check_form(flag.is_boolean())) return error;
  const std::string_view truth = option.switched_off ? "false" : "true";
  std::string range_error;
  if (!flag.assign(values, flag.is_boolean() ? truth : option.value, range_error)) return option.improper(range_error);
  return {};
}

OptionParser::Outcome check_foreign_flag(const ForeignFlag& flag, const FlagOption& option, const Flags& values) {
  if (flag.experimental && !values.UnlockExperimentalVMOptions) {
    return option.improper(
        fmt::format("Error: VM option '{0}' is experimental and must be enabled via -XX:+UnlockExperimentalVMOptions.\n"
                    "Error: The unlock option must precede '{0}'.",
                    option.name));
  }
  if (flag.value == ForeignFlag::Value::kText) return {};
  if (OptionParser::Outcome error = option.check_form(flag.value == ForeignFlag::Value::kBoolean)) return error;
  if (option.has_value && !parse_size(option.value) && !parse_number<double>(option.value)) return option.improper();
  return {};
}

}  // namespace

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); i++) {
      const size_t replaced = diagonal + (std::tolower(letter) == std::tolower(to[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

OptionParser::Outcome OptionParser::parse_flag(std::string_view text) {
  const FlagOption option(text);
  const ForeignFlag* flag = find_foreign_flag(option.name.substr(0, option.name.find(':')));
  // A flag that selects a collector is in both tables.
  if (const FlagInfo* own = find_flag(option.name)) {
    if (Outcome error = assign_flag(*own, option, flags_); error || !flag) return error;
  }
  if (!flag) return flags_.IgnoreUnrecognizedVMOptions ? Outcome() : unknown_flag_error(option);
  if (Outcome error = check_foreign_flag(*flag, option, flags_))
    return flags_.IgnoreUnrecognizedVMOptions ? Outcome() : error;

  switch (flag->fate) {
    case ForeignFlag::Fate::kHint: break;
    case ForeignFlag::Fate::kIgnored:
      if (!option.switched_off) {
        warnings_.push_back(fmt::format("Ignoring option {}, which Weft does not support", flag->name));
      }
      break;
    case ForeignFlag::Fate::kRefused:
      if (option.switched_off || flags_.IgnoreUnrecognizedVMOptions) break;
      return unsupported_option(fmt::format("-XX:{}", text));
    case ForeignFlag::Fate::kCollector:
      std::erase(collectors_, flag->name);
      if (!option.switched_off) collectors_.push_back(flag->name);
      if (flag->name == "UseG1GC") default_collector_withdrawn_ = option.switched_off;
      break;
    case ForeignFlag::Fate::kDetailedGcLog: print_gc_details_ = !option.switched_off; break;
    case ForeignFlag::Fate::kRemoved:
      warnings_.push_back(fmt::format("Ignoring option {}; support was removed in 24.0", flag->name));
      break;
  }
  return {};
}

}  // namespace weft
