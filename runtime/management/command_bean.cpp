// DiagnosticCommandMBean, which has an operation for each command.
#include <vector>

#include "runtime/jni/entry.h"
#include "runtime/management/functions.h"
#include "runtime/management/java_objects.h"
#include "runtime/support/modified_utf8.h"
#include "runtime/support/strings.h"
#include "runtime/tools/command.h"

namespace weft::management {

struct CommandInfo {
  const char *name, *description, *impact;
  const char* unused_permission[3];
  int parameter_count;
  jboolean is_enabled;
};

struct ParameterInfo {
  const char *name, *description, *type, *initial;
  jboolean is_mandatory, is_option, is_repeatable;
  int position;
};

namespace {

// The library asks only about the names that it was given.
const Command& named_command(JNIEnv* env, jobject name) {
  const Command* command = find_command(read_string(env, name));
  WEFT_CHECK(command != nullptr);
  return *command;
}

}  // namespace

jobjectArray command_names(JNIEnv* env) {
  std::vector<jobject> names;
  for (const Command& command : all_commands()) {
    if (command.audience == Command::kAnyone) names.push_back(make_string(env, command.name));
  }
  return make_object_array(env, "java/lang/String", names);
}

void describe_commands(JNIEnv* env, jobjectArray names, CommandInfo* infos) {
  for (jsize i = 0; i < env->GetArrayLength(names); i++) {
    const Command& command = named_command(env, env->GetObjectArrayElement(names, i));
    infos[i] = {command.name, command.description, command.impact, {}, static_cast<int>(command.parameters.size()),
                true};
  }
}

void describe_parameters(JNIEnv* env, jstring name, ParameterInfo* infos) {
  int arguments = 0;
  for (const CommandParameter& parameter : named_command(env, name).parameters) {
    const bool is_option = parameter.role == CommandParameter::kOption;
    *infos++ = {parameter.name,
                parameter.description,
                parameter.type_name(),
                parameter.initial,
                parameter.role == CommandParameter::kArgument,
                is_option,
                false,
                is_option ? -1 : arguments++};
  }
}

jstring execute_command(JNIEnv* env, jstring line) {
  const std::string text = to_standard_utf8(read_string(env, line));
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    return new_string(self, TRY(run_command(self, text, Command::kAnyone)));
  });
}

}  // namespace weft::management
