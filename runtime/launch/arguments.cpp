#include "runtime/launch/arguments.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "base/log.h"
#include "base/machine.h"
#include "base/sanitizers.h"
#include "base/units.h"
#include "gc/heap_sizes.h"
#include "runtime/agents/agents.h"
#include "runtime/exploration/exploration.h"
#include "runtime/launch/flag_reference.h"
#include "runtime/launch/log_options.h"
#include "runtime/launch/option_parser.h"
#include "runtime/launch/system_properties.h"
#include "runtime/management/options.h"
#include "runtime/races/races.h"
#include "runtime/snapshot/snapshot.h"
#include "runtime/tools/tool_files.h"

namespace weft {
namespace {

// Daemon threads still read these while the process exits.
[[clang::no_destroy]] Arguments parsed_arguments;

// This library is <home>/lib/server/libjvm.so.
std::string find_java_home() {
  Dl_info library;
  char path[PATH_MAX];
  if (!dladdr(&parsed_arguments, &library) || !realpath(library.dli_fname, path)) {
    fail_initialization("Cannot find the path of libjvm.so");
  }
  std::string home = path;
  for (int level = 0; level < 3; level++) home.erase(std::min(home.rfind('/'), home.size()));
  return home;
}

std::string_view pick_up_variable(const char* variable) {
  const char* text = secure_getenv(variable);
  if (text) write_fully(STDERR_FILENO, fmt::format("Picked up {}: {}\n", variable, text));
  return text ? text : "";
}

// Keeps the hooks, and returns the other options.
std::vector<std::string> take_command_line(const JavaVMInitArgs& init_args) {
  std::vector<std::string> options;
  for (const JavaVMOption& option : std::span(init_args.options, init_args.nOptions)) {
    const std::string_view text = option.optionString;
    if (text == "exit") {
      parsed_arguments.exit_hook = reinterpret_cast<void (*)(jint)>(option.extraInfo);
    } else if (text == "abort") {
      parsed_arguments.abort_hook = reinterpret_cast<void (*)()>(option.extraInfo);
    } else if (text == "vfprintf") {
      print_hook = reinterpret_cast<decltype(print_hook)>(option.extraInfo);
    } else {
      options.emplace_back(text);
    }
  }
  return options;
}

void fit_collector_to_heap() {
  // Only the default share stops at what narrow references can address.
  if (flags.MaxHeapSize == 0 && parsed_arguments.find_given("MaxRAMPercentage"))
    flags.MaxHeapSize = std::max(heap_for_memory(flags, available_memory()), flags.InitialHeapSize);
  if (flags.UseZGC || std::max(flags.MaxHeapSize, flags.InitialHeapSize) <= largest_narrow_heap()) return;
  if (flags.UseG1GC || flags.UseSerialGC || flags.UseParallelGC) {
    log_warning(fmt::format("The chosen collector's heap ends at {}g; using the colored-pointer collector (UseZGC)",
                            largest_narrow_heap() / kGiB));
  }
  flags.UseG1GC = flags.UseSerialGC = flags.UseParallelGC = false;
  flags.UseZGC = true;
}

// Servers count on this: the usual soft limit is 1024.
void raise_open_file_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

[[noreturn]] void print_and_exit(std::string_view text) {
  write_fully(STDOUT_FILENO, text);
  std::exit(0);
}

OptionParser::Outcome apply_options(const JavaVMInitArgs& init_args) {
  flags.IgnoreUnrecognizedVMOptions = init_args.ignoreUnrecognized;
  const EnvironmentOptions environment{pick_up_variable("JAVA_TOOL_OPTIONS"), pick_up_variable("_JAVA_OPTIONS")};
  OptionParser parser(parsed_arguments, flags);
  OptionParser::Outcome error = parser.parse(take_command_line(init_args), environment);
  if (flags.PrintVMOptions) {
    for (const std::string& option : parser.flag_options())
      write_fully(STDOUT_FILENO, fmt::format("VM option '{}'\n", option));
  }
  for (const std::string& warning : parser.warnings()) log_warning(warning);
  if (error) return error;
  if (parser.wants_log_help()) print_and_exit(describe_log_options());
  if (parser.wants_version()) print_and_exit(describe_vm() + " for linux-amd64\n");
  if (flags.PrintFlagsInitial) print_and_exit(describe_all_options(true));
  if (flags.PrintFlagReference) print_and_exit(describe_flag_reference());
  fit_collector_to_heap();
  if (flags.MaxFDLimit) raise_open_file_limit();
  if (auto failure = start_log(parser.log_config())) return invalid_log_option(failure->option, failure->reason);
  return {};
}

}  // namespace

const Arguments& arguments() { return parsed_arguments; }

jint parse_arguments(const JavaVMInitArgs& init_args) {
  // An embedder may try again after a mistake.
  flags = {};
  parsed_arguments = {.java_home = find_java_home()};
  set_default_properties(parsed_arguments);
  if (const OptionParser::Outcome error = apply_options(init_args)) {
    if (error->channel == OptionError::Channel::kInitialization) fail_initialization(error->message);
    if (!error->log_detail.empty()) log_configuration_error(error->log_detail);
    write_fully(error->channel == OptionError::Channel::kStdout ? STDOUT_FILENO : STDERR_FILENO, error->message + "\n");
    return JNI_EINVAL;
  }
  if (is_exploring()) set_up_exploration_options();
  if (flags.DumpSharedSpaces) set_up_dump_options(parsed_arguments);
  // Sanitizers cannot see the accesses of compiled code.
  if (kThreadSanitizer || kAddressSanitizer) flags.UseCompiler = false;
  // Nor can an observer, which also hashes objects where it cannot wait for a bias to be revoked.
  if (flags.ObserveActions) flags.UseCompiler = flags.UseLibraryRoutines = flags.UseBiasedLocking = false;
  if (flags.DetectRaces && flags.ObserveActions)
    fail_initialization("DetectRaces cannot be used with replay, exploration or ObserveActions");
  if (!flags.DetectRaces && (flags.RaceSuppressions || flags.RaceReportFile))
    fail_initialization("RaceSuppressions and RaceReportFile need -XX:+DetectRaces");
  if (flags.DetectRaces) {
    make_room_for_shadows();
    flags.UseBiasedLocking = false;  // A report names a lock by its hash.
  }
  prepare_agents(parsed_arguments);
  set_final_properties(parsed_arguments, flags);
  return JNI_OK;
}

void print_requested_flags() {
  if (flags.PrintCommandLineFlags) write_fully(STDOUT_FILENO, describe_chosen_options() + "\n");
  if (flags.PrintFlagsFinal) write_fully(STDOUT_FILENO, describe_all_options());
}

void fail_initialization(std::string_view reason) {
  flush_log();
  remove_tool_files();
  write_fully(STDOUT_FILENO, fmt::format("Error occurred during initialization of VM\n{}\n", reason));
  if (parsed_arguments.abort_hook) parsed_arguments.abort_hook();
  _exit(1);
}

}  // namespace weft
