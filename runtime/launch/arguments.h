// The VM's options, from the environment and JNI_CreateJavaVM. Those that are -XX flags go to base/flags.h.
#pragma once

#include <jni.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft {

struct AssertionRule {
  std::string name;  // Internal form, without "...".
  bool is_package;
  bool enabled;
};

// The numbers are libmanagement's.
enum class OptionOrigin : int32_t { kDefault = 1, kCommandLine, kManagement, kEnvironment, kFlagsFile, kErgonomic };

struct GivenFlag {
  std::string value;  // A flag that is a text points to this.
  OptionOrigin origin;
};

struct AgentOption {
  std::string jar;
  std::optional<std::string> options{};
};

struct Arguments {
  const GivenFlag* find_given(std::string_view flag) const {
    const auto found = given_flags.find(flag);
    return found == given_flags.end() ? nullptr : &found->second;
  }

  std::string java_home;
  std::map<std::string_view, GivenFlag> given_flags;  // Ignored ones too.
  // System properties in order, the VM's own first; a key occurs once.
  std::vector<std::pair<std::string, std::string>> properties;
  std::vector<std::string> vm_options;                              // As RuntimeMXBean.getInputArguments() lists them.
  std::vector<std::string> boot_class_path;                         // -Xbootclasspath/a
  std::vector<std::pair<std::string, std::string>> module_patches;  // --patch-module: the module and its path.
  std::vector<AgentOption> agents;
  std::vector<AssertionRule> assertion_rules;
  bool user_assertions = false;
  bool system_assertions = false;
  bool enable_preview = false;
  bool finalization = true;
  void (*exit_hook)(jint) = nullptr;
  void (*abort_hook)() = nullptr;
};

const Arguments& arguments();

// Prints what is wrong and returns JNI_EINVAL or JNI_ERR, or returns JNI_OK.
jint parse_arguments(const JavaVMInitArgs& init_args);

// Answers -XX:+PrintFlagsFinal and its kin, once the heap has chosen its sizes.
void print_requested_flags();

// Prints "Error occurred during initialization of VM" and the reason, and exits with status 1.
[[noreturn]] void fail_initialization(std::string_view reason);

}  // namespace weft
