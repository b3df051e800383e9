// Diagnostic commands, which jcmd and the DiagnosticCommand bean run. Text is UTF-8, standard or modified.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

struct CommandParameter {
  enum Type { kBoolean, kInteger, kText };
  // An option is given as name=value, or by its name alone if it is a boolean. An argument is given by its place.
  enum Role { kOption, kOptionalArgument, kArgument };

  const char* type_name() const { return type == kBoolean ? "BOOLEAN" : type == kInteger ? "INT" : "STRING"; }

  const char* name;
  Type type;
  const char* description;
  Role role = kOption;
  const char* initial = nullptr;
};

// The values have been checked against their types.
struct CommandCall {
  bool is_on(std::string_view name) const { return text(name) == "true"; }
  // Empty if it was not given and has no default.
  std::string text(std::string_view name) const;

  Thread& self;
  std::map<std::string_view, std::string> values;
};

struct Command {
  // A client of the bean may be remote, and is not to write dumps or open ports through it.
  enum Audience { kAnyone, kAttachedTools };

  const char* name;
  const char* description;
  const char* impact;
  Result<std::string> (*run)(const CommandCall& call);
  std::vector<CommandParameter> parameters = {};
  Audience audience = kAnyone;
};

// Sorted by name.
std::span<const Command> all_commands();
// Null if there is none.
const Command* find_command(std::string_view name);
std::string describe_command(const Command& command);

// Runs a name with its parameters, and returns the output. Throws IllegalArgumentException for a mistake in `line`.
// A safepoint.
Result<std::string> run_command(Thread& self, std::string_view line, Command::Audience caller);

}  // namespace weft
