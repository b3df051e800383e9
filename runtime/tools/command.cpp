#include "runtime/tools/command.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "runtime/launch/option_files.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

// Null if nothing takes the word.
const CommandParameter* parameter_for(const Command& command, const CommandCall& call, std::string_view word) {
  for (const CommandParameter& parameter : command.parameters) {
    if (parameter.role == CommandParameter::kOption && word.substr(0, word.find('=')) == parameter.name)
      return &parameter;
  }
  for (const CommandParameter& parameter : command.parameters) {
    // A lone dash names the standard output.
    const bool looks_like_option = word.size() > 1 && word.starts_with('-');
    if (parameter.role != CommandParameter::kOption && !looks_like_option && !call.values.contains(parameter.name))
      return &parameter;
  }
  return nullptr;
}

Result<> take_word(const Command& command, CommandCall& call, std::string_view word) {
  const CommandParameter* parameter = parameter_for(command, call, word);
  if (!parameter)
    return throw_new(call.self, kIllegalArgumentException, "Unknown argument '{}' in diagnostic command.", word);
  if (parameter->role == CommandParameter::kOption) {
    consume_prefix(word, parameter->name);
    if (!consume_prefix(word, "=") && parameter->type == CommandParameter::kBoolean) word = "true";
  }
  const bool is_valid = parameter->type == CommandParameter::kBoolean   ? word == "true" || word == "false"
                        : parameter->type == CommandParameter::kInteger ? parse_number<int>(word).has_value()
                                                                        : !word.empty();
  if (!is_valid) {
    return throw_new(call.self, kIllegalArgumentException, "{} needs a value of type {}, not '{}'", parameter->name,
                     parameter->type_name(), word);
  }
  if (!call.values.emplace(parameter->name, word).second)
    return throw_new(call.self, kIllegalArgumentException, "{} is given twice", parameter->name);
  return {};
}

}  // namespace

std::string CommandCall::text(std::string_view name) const { return values.contains(name) ? values.at(name) : ""; }

const Command* find_command(std::string_view name) {
  for (const Command& command : all_commands()) {
    if (command.name == name) return &command;
  }
  return nullptr;
}

std::string describe_command(const Command& command) {
  std::string syntax, arguments, options;
  for (const CommandParameter& parameter : command.parameters) {
    const bool is_mandatory = parameter.role == CommandParameter::kArgument;
    (parameter.role == CommandParameter::kOption ? options : arguments) +=
        fmt::format("\t{} : {}{} ({}, {})\n", parameter.name, is_mandatory ? "" : "[optional] ", parameter.description,
                    parameter.type_name(), parameter.initial ? parameter.initial : "no default value");
    if (parameter.role != CommandParameter::kOption)
      syntax += is_mandatory ? fmt::format(" <{}>", parameter.name) : fmt::format(" [<{}>]", parameter.name);
  }
  return fmt::format("{0}\n{1}\n\nImpact: {2}\n\nSyntax : {0}{3}{4}\n{5}{6}", command.name, command.description,
                     command.impact, options.empty() ? "" : " [options]", syntax,
                     arguments.empty() ? "" : "\nArguments:\n" + arguments,
                     options.empty() ? "" : "\nOptions, as <key> or <key>=<value>:\n" + options);
}

Result<std::string> run_command(Thread& self, std::string_view line, Command::Audience caller) {
  const auto words = split_options(line);
  if (!words) return throw_message(self, kIllegalArgumentException, "Unmatched quote in diagnostic command");
  if (words->empty() || words->front().starts_with('#')) return std::string();
  if (words->front().starts_with("JFR."))
    return throw_message(self, kUnsupportedOperationException, "Weft has no flight recorder");
  const Command* command = find_command(words->front());
  if (!command || command->audience > caller)
    return throw_new(self, kIllegalArgumentException, "Unknown diagnostic command {}; 'help' lists them",
                     words->front());

  CommandCall call{.self = self};
  for (const std::string& word : std::span(*words).subspan(1)) {
    if (word == "-h" || word == "-help" || word == "--help") return describe_command(*command);
    TRY(take_word(*command, call, word));
  }
  for (const CommandParameter& parameter : command->parameters) {
    if (parameter.initial) call.values.emplace(parameter.name, parameter.initial);
    if (parameter.role == CommandParameter::kArgument && !call.values.contains(parameter.name))
      return throw_new(self, kIllegalArgumentException, "The argument '{}' is mandatory.", parameter.name);
  }
  return command->run(call);
}

}  // namespace weft
