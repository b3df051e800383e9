// -XX:+Name, -XX:-Name and -XX:Name=value.

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "base/flag_table.h"
#include "base/text.h"
#include "runtime/launch/foreign_flags.h"
#include "runtime/launch/option_parser.h"

namespace weft {

struct FlagOption {
  explicit FlagOption(std::string_view option)
      : has_sign(option.starts_with('+') || option.starts_with('-')),
        switched_off(option.starts_with('-')),
        text(option.substr(has_sign ? 1 : 0)),
        name(text.substr(0, text.find_first_of("=:"))),
        value(text.substr(name.size())),
        replaces(consume_prefix(value, ":=")),
        has_value(replaces || !value.empty()),
        has_equals(replaces || consume_prefix(value, "=")) {
    if (has_sign && !has_value) value = switched_off ? "false" : "true";
  }

  OptionError improper(std::string_view reason = "") const {
    return {fmt::format("{}{}Improperly specified VM option '{}'", reason, reason.empty() ? "" : "\n", text)};
  }

  OptionParser::Outcome check_form(bool is_boolean) const {
    if (is_boolean && !has_sign) return OptionError{fmt::format("Missing +/- setting for VM option '{}'", text)};
    if (!is_boolean && has_sign) return OptionError{fmt::format("Unexpected +/- setting in VM option '{}'", text)};
    if (is_boolean == has_value) return improper();
    return {};
  }

  OptionParser::Outcome check_lock(bool is_experimental, const Flags& values) const {
    if (!is_experimental || values.UnlockExperimentalVMOptions) return {};
    return improper(
        fmt::format("Error: VM option '{0}' is experimental and must be enabled via -XX:+UnlockExperimentalVMOptions.\n"
                    "Error: The unlock option must precede '{0}'.",
                    name));
  }

  bool has_sign, switched_off;
  std::string_view text, name, value;
  bool replaces;  // Name:=value drops what a cumulative flag has gathered.
  bool has_value, has_equals;
};

namespace {

OptionError unknown_flag_error(const FlagOption& option) {
  size_t best = option.name.size() / 4 + 1;
  std::string advice;
  const auto consider = [&](std::string_view name, bool is_boolean) {
    const size_t distance = edit_distance(option.name, name, best);
    if (distance >= best) return;
    best = distance;
    advice = fmt::format("\nDid you mean '{}{}{}'?", is_boolean ? "(+/-)" : "", name, is_boolean ? "" : "=<value>");
  };
  for (const FlagInfo& flag : all_flags()) consider(flag.name, flag.is_boolean());
  for (const ForeignFlag& flag : foreign_flags()) consider(flag.name, flag.value == ForeignFlag::Value::kBoolean);
  for (std::string_view name : {"Flags", "VMOptionsFile"}) consider(name, false);
  return {fmt::format("Unrecognized VM option '{}'{}", option.text, advice)};
}

OptionParser::Outcome check_foreign_flag(const ForeignFlag& flag, const FlagOption& option, const Flags& values) {
  if (OptionParser::Outcome error = option.check_lock(flag.is_experimental, values)) return error;
  if (OptionParser::Outcome error = option.check_form(flag.value == ForeignFlag::Value::kBoolean)) return error;
  const bool is_number = parse_size(option.value) || parse_number<double>(option.value);
  if (flag.value == ForeignFlag::Value::kNumber && !is_number) return option.improper();
  return {};
}

}  // namespace

size_t edit_distance(std::string_view from, std::string_view to, size_t enough) {
  if (from.size() >= to.size() + enough || to.size() >= from.size() + enough) return enough;
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); i++) {
      const bool is_same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(to[i - 1]));
      diagonal = std::exchange(row[i], std::min({diagonal + (is_same ? 0 : 1), row[i] + 1, row[i - 1] + 1}));
    }
    if (*std::min_element(row.begin(), row.end()) >= enough) return enough;
  }
  return row.back();
}

OptionParser::Outcome OptionParser::parse_flag(std::string_view text) {
  const FlagOption option(text);
  if (const FlagInfo* flag = find_flag(option.name)) return parse_own_flag(*flag, option);
  if (const std::optional<ForeignFlag> flag = find_foreign_flag(option.name)) return parse_foreign_flag(*flag, option);
  return flags_.IgnoreUnrecognizedVMOptions ? Outcome() : unknown_flag_error(option);
}

OptionParser::Outcome OptionParser::parse_own_flag(const FlagInfo& flag, const FlagOption& option) {
  if (Outcome error = option.check_lock(flag.use == FlagUse::kExperimental, flags_)) return error;
  if (Outcome error = option.check_form(flag.is_boolean())) return error;
  if (option.has_value && !option.has_equals) return option.improper();
  std::string range_error;
  if (flag.use == FlagUse::kFixed) {
    Flags unused;
    return flag.assign(unused, std::string(option.value).c_str(), range_error) ? Outcome()
                                                                               : option.improper(range_error);
  }
  std::string& text = note_flag(flag.name);
  if (flag.use != FlagUse::kCumulative || option.replaces) text.clear();
  text.append(text.empty() ? "" : ";").append(option.value);
  if (!flag.assign(flags_, text.c_str(), range_error)) return option.improper(range_error);
  if (!flag.is_text()) text = flag.value_in(flags_);
  return {};
}

OptionParser::Outcome OptionParser::parse_foreign_flag(const ForeignFlag& flag, const FlagOption& option) {
  const ForeignFlagGroup& group = *flag.group;
  if (group.fate == ForeignFate::kRemoved) {
    warnings_.push_back(fmt::format("Ignoring option {}; support was removed in {}", flag.name, group.reason));
    return {};
  }
  if (group.fate == ForeignFate::kRefused && !option.switched_off) {
    if (!flags_.IgnoreUnrecognizedVMOptions)
      return unsupported_option(fmt::format("-XX:{}{}", option.has_sign ? "+" : "", option.text), group.reason);
    warnings_.push_back(fmt::format("Ignoring option {}, as Weft {}", flag.name, group.reason));
    return {};
  }
  if (Outcome error = check_foreign_flag(flag, option, flags_))
    return flags_.IgnoreUnrecognizedVMOptions ? Outcome() : error;
  const bool is_on = !option.switched_off && option.value != "off" && option.value != "0";
  if (group.fate == ForeignFate::kUnanswered && is_on) {
    // JMH looks for this flag's name here, to learn that CompileCommand gives it no blackholes.
    std::string warning = fmt::format("Ignoring option {}, which Weft does not support", flag.name);
    if (warnings_.empty() || warnings_.back() != warning) warnings_.push_back(std::move(warning));
  }
  const std::optional<size_t> size =
      flag.value == ForeignFlag::Value::kNumber ? parse_size(option.value) : std::nullopt;
  note_flag(flag.name) = size ? std::to_string(*size) : std::string(option.value);
  return {};
}

std::string& OptionParser::note_flag(std::string_view name) {
  GivenFlag& given = arguments_.given_flags[name];
  given.origin = origin_;
  return given.value;
}

}  // namespace weft
