#include "runtime/launch/arguments.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "base/flag_table.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/sanitizers.h"
#include "gc/heap_sizes.h"
#include "runtime/exploration/exploration.h"
#include "runtime/launch/log_options.h"
#include "runtime/launch/option_parser.h"
#include "runtime/launch/system_properties.h"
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

OptionParser::Outcome append_environment_options(const char* variable, std::vector<std::string>& options) {
  const char* text = secure_getenv(variable);
  if (!text) return {};
  write_fully(STDERR_FILENO, fmt::format("Picked up {}: {}\n", variable, text));
  const auto words = split_options(text);
  if (!words) return OptionError{fmt::format("Unmatched quote in {}", variable)};
  options.insert(options.end(), words->begin(), words->end());
  return {};
}

OptionParser::Outcome gather_options(const JavaVMInitArgs& init_args, std::vector<std::string>& options) {
  if (auto error = append_environment_options("JAVA_TOOL_OPTIONS", options)) return error;
  for (const JavaVMOption& option : std::span(init_args.options, init_args.nOptions)) {
    const std::string_view text = option.optionString;
    if (text == "exit") {
      parsed_arguments.exit_hook = reinterpret_cast<void (*)(jint)>(option.extraInfo);
    } else if (text != "abort" && text != "vfprintf") {  // Hooks that JNI requires a VM to accept.
      options.emplace_back(text);
    }
  }
  return append_environment_options("_JAVA_OPTIONS", options);
}

void apply_memory_percentages() {
  const auto share = [](double percentage) {
    return static_cast<size_t>(static_cast<double>(available_memory()) * percentage / 100);
  };
  if (flags.MaxHeapSize == 0 && flags.MaxRAMPercentage > 0) {
    flags.MaxHeapSize = std::max(share(flags.MaxRAMPercentage), flags.InitialHeapSize);
  }
  if (flags.InitialHeapSize == 0 && flags.InitialRAMPercentage > 0) {
    flags.InitialHeapSize = share(flags.InitialRAMPercentage);
    if (flags.MaxHeapSize != 0) flags.InitialHeapSize = std::min(flags.InitialHeapSize, flags.MaxHeapSize);
  }
}

OptionParser::Outcome apply_options(const JavaVMInitArgs& init_args) {
  std::vector<std::string> options;
  if (auto error = gather_options(init_args, options)) return error;
  flags.IgnoreUnrecognizedVMOptions = init_args.ignoreUnrecognized;
  OptionParser parser(parsed_arguments, flags);
  OptionParser::Outcome error = parser.parse(options);
  for (const std::string& warning : parser.warnings()) log_warning(warning);
  if (error) return error;
  apply_memory_percentages();
  if (!parser.has_chosen_collector() && std::max(flags.MaxHeapSize, flags.InitialHeapSize) > largest_narrow_heap())
    flags.UseZGC = true;
  if (parser.wants_log_help()) {
    write_fully(STDOUT_FILENO, describe_log_options());
    std::exit(0);
  }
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
  if (is_exploring()) set_up_exploration_options(parsed_arguments);
  // Sanitizers cannot see the accesses of compiled code.
  if (kThreadSanitizer || kAddressSanitizer) flags.UseCompiler = false;
  // Nor can an observer, which also hashes objects where it cannot wait for a bias to be revoked.
  if (flags.ObserveActions) flags.UseCompiler = flags.UseLibraryRoutines = flags.UseBiasedLocking = false;
  if (flags.DetectRaces && flags.ObserveActions) fail_initialization("DetectRaces cannot be used with ObserveActions");
  if (!flags.DetectRaces && (flags.RaceSuppressions || flags.RaceReportFile))
    fail_initialization("RaceSuppressions and RaceReportFile need -XX:+DetectRaces");
  if (flags.DetectRaces) {
    // Shadows lie in the heap, and the program should still fit. A report names a lock by its hash.
    constexpr size_t kRoomForShadows = 4, kLargestNarrowHeap = size_t{30} << 30;
    if (flags.MaxHeapSize < kLargestNarrowHeap)
      flags.MaxHeapSize = std::min(flags.MaxHeapSize * kRoomForShadows, kLargestNarrowHeap);
    flags.UseBiasedLocking = false;
  }
  set_final_properties(parsed_arguments, flags);
  return JNI_OK;
}

void print_requested_flags() {
  if (flags.PrintCommandLineFlags) write_fully(STDOUT_FILENO, describe_changed_flags(flags) + "\n");
  if (flags.PrintFlagsFinal) write_fully(STDOUT_FILENO, describe_all_flags(flags));
}

void fail_initialization(std::string_view reason) {
  flush_log();
  remove_tool_files();
  write_fully(STDOUT_FILENO, fmt::format("Error occurred during initialization of VM\n{}\n", reason));
  _exit(1);
}

}  // namespace weft
