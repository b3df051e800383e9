// The table of diagnostic commands. Their names, parameters and layouts are those that people know from HotSpot.
#include <fmt/core.h>

#include "base/clock.h"
#include "base/log.h"
#include "gc/heap.h"
#include "runtime/management/options.h"
#include "runtime/support/exceptions.h"
#include "runtime/threading/thread_dump.h"
#include "runtime/tools/command.h"
#include "runtime/tools/heap_dump.h"
#include "runtime/tools/heap_reports.h"
#include "runtime/tools/library_calls.h"
#include "runtime/tools/native_heap.h"
#include "runtime/tools/vm_description.h"

namespace weft {
namespace {

using Output = Result<std::string>;

Output nothing_after(Result<> result) {
  TRY(result);
  return std::string();
}

Output help_command(const CommandCall& call) {
  if (const std::string name = call.text("command name"); !name.empty()) {
    const Command* command = find_command(name);
    if (!command) return throw_new(call.self, kIllegalArgumentException, "Unknown diagnostic command {}", name);
    return describe_command(*command);
  }
  std::string text;
  for (const Command& command : all_commands())
    text += call.is_on("-all") ? fmt::format("{}\n\t{}\n\n", command.name, command.description)
                               : fmt::format("{}\n", command.name);
  return fmt::format("The following commands are available:\n{}\nFor the parameters of one, use 'help <command>'.\n",
                     text);
}

Output histogram_command(const CommandCall& call) { return format_class_histogram(call.self, !call.is_on("-all")); }

Output heap_dump_command(const CommandCall& call) {
  const int level = TRY(parse_gzip_level(call.self, call.text("-gz")));
  const HeapDumpRequest request{expand_file_name(call.text("filename")), !call.is_on("-all"), call.is_on("-overwrite"),
                                level};
  return dump_heap(call.self, request);
}

Output collect_command(const CommandCall& call) {
  the_heap->collect(call.self, CollectionCause::kExplicit);
  return std::string();
}

Output start_agent_command(const CommandCall& call) {
  std::string settings;
  for (const auto& [name, value] : call.values) {
    // The library would take the rest for another setting.
    if (value.find(',') != std::string::npos)
      return throw_new(call.self, kIllegalArgumentException, "{} may not hold a comma", name);
    settings += fmt::format("{}com.sun.management.{}={}", settings.empty() ? "" : ",", name, value);
  }
  return nothing_after(start_remote_agent(call.self, settings));
}

Output thread_file_command(const CommandCall& call) {
  const std::string format = call.text("-format");
  if (format != "plain" && format != "json")
    return throw_new(call.self, kIllegalArgumentException, "-format is plain or json, not '{}'", format);
  return dump_threads_to_file(call.self, expand_file_name(call.text("filepath")), call.is_on("-overwrite"),
                              format == "json");
}

Output command_line_command(const CommandCall&) {
  const std::string_view launcher = launch_property("sun.java.launcher");
  return fmt::format(
      "VM Arguments:\njvm_args: {}\njava_command: {}\njava_class_path (initial): {}\nLauncher Type: {}\n",
      joined_vm_options(), launch_property("sun.java.command"), launch_property("java.class.path"),
      launcher.empty() ? "generic" : launcher);
}

Output flags_command(const CommandCall& call) {
  return call.is_on("-all") ? describe_all_options() : describe_chosen_options() + "\n";
}

Output set_flag_command(const CommandCall& call) {
  return nothing_after(set_option(call.self, call.text("flag name"), call.text("string value")));
}

Output uptime_command(const CommandCall&) {
  return fmt::format("{:.3f} s\n", static_cast<double>(monotonic_nanos() - log_start_nanos()) / kNanosPerSecond);
}

Output version_command(const CommandCall&) {
  return fmt::format("{} version {}\nJDK {}\n", kVmName, launch_property("java.vm.version"), library_version());
}

std::vector<CommandParameter> agent_parameters() {
  std::vector<CommandParameter> parameters;
  for (const char* name :
       {"config.file", "jmxremote.host", "jmxremote.port", "jmxremote.rmi.port", "jmxremote.ssl",
        "jmxremote.registry.ssl", "jmxremote.authenticate", "jmxremote.password.file", "jmxremote.access.file",
        "jmxremote.login.config", "jmxremote.ssl.enabled.cipher.suites", "jmxremote.ssl.enabled.protocols",
        "jmxremote.ssl.need.client.auth", "jmxremote.ssl.config.file"})
    parameters.push_back({name, CommandParameter::kText, "The property of this name under com.sun.management"});
  return parameters;
}

std::vector<Command> make_commands() {
  using enum CommandParameter::Type;
  using enum CommandParameter::Role;
  constexpr const char* kLow = "Low";
  constexpr const char* kByHeap = "High: stops the program for a time that grows with the live heap";
  constexpr CommandParameter kAllObjects{"-all", kBoolean, "Do not collect first, so weakly reachable objects stay",
                                         kOption, "false"};
  constexpr CommandParameter kOverwrite{"-overwrite", kBoolean, "Replace the file if it exists", kOption, "false"};
  constexpr CommandParameter kParallel{"-parallel", kInteger, "Has no effect: one thread does the work"};
  return {
      {"GC.class_histogram",
       "Count the instances and bytes of each class.",
       kByHeap,
       histogram_command,
       {kAllObjects, kParallel}},
      {"GC.heap_dump",
       "Write the heap to an HPROF file.",
       kByHeap,
       heap_dump_command,
       {{"filename", kText, "The file; %p is the process id", kArgument},
        kAllObjects,
        {"-gz", kInteger, "Compress with gzip, from 1 (fastest) to 9"},
        kOverwrite,
        kParallel},
       Command::kAttachedTools},
      {"GC.heap_info", "Print the sizes of the heap and its pools.", kLow,
       [](const CommandCall&) -> Output { return describe_heap(); }},
      {"GC.run", "Collect the whole heap, as System.gc() does.", kByHeap, collect_command},
      {"GC.run_finalization", "Call System.runFinalization().", "Medium: runs the program's finalizers",
       [](const CommandCall& call) { return nothing_after(run_finalization(call.self)); }},
      {"ManagementAgent.start", "Start the JMX agent for remote clients.", kLow, start_agent_command,
       agent_parameters(), Command::kAttachedTools},
      {"ManagementAgent.start_local",
       "Start the JMX agent for clients on this machine.",
       kLow,
       [](const CommandCall& call) { return nothing_after(start_local_agent(call.self)); },
       {},
       Command::kAttachedTools},
      {"ManagementAgent.status",
       "Print the state of the JMX agents.",
       kLow,
       [](const CommandCall& call) { return describe_agent(call.self); },
       {},
       Command::kAttachedTools},
      {"ManagementAgent.stop",
       "Stop the JMX agent for remote clients.",
       kLow,
       [](const CommandCall& call) { return nothing_after(stop_remote_agent(call.self)); },
       {},
       Command::kAttachedTools},
      {"System.native_heap_info", "Print how much memory malloc has handed out.", kLow,
       [](const CommandCall&) -> Output { return describe_native_heap(); }},
      {"Thread.dump_to_file",
       "Write the stacks of platform and virtual threads to a file.",
       "Medium: stops one thread at a time",
       thread_file_command,
       {{"filepath", kText, "The file; %p is the process id", kArgument},
        kOverwrite,
        {"-format", kText, "plain or json", kOption, "plain"}}},
      {"Thread.print",
       "Print the stacks and locks of platform threads, and any deadlock.",
       "Medium: stops the program for a time that grows with the stacks",
       [](const CommandCall& call) -> Output { return format_thread_dump(call.self, call.is_on("-l")); },
       {{"-l", kBoolean, "Also list the java.util.concurrent locks, which traces the heap", kOption, "false"},
        {"-e", kBoolean, "Has no effect", kOption, "false"}}},
      {"Thread.vthread_scheduler", "Print the state of the scheduler of virtual threads.", kLow,
       [](const CommandCall& call) { return describe_virtual_thread_scheduler(call.self); }},
      {"VM.command_line", "Print how the VM was started.", kLow, command_line_command},
      {"VM.flags",
       "Print the flags that were given or chosen.",
       kLow,
       flags_command,
       {{"-all", kBoolean, "Print every flag", kOption, "false"}}},
      {"VM.set_flag",
       "Change a writable flag.",
       kLow,
       set_flag_command,
       {{"flag name", kText, "The flag", kArgument}, {"string value", kText, "Its new value", kOptionalArgument}}},
      {"VM.system_properties", "Print the system properties.", kLow,
       [](const CommandCall& call) { return format_system_properties(call.self); }},
      {"VM.uptime", "Print the time since the VM started.", kLow, uptime_command},
      {"VM.version", "Print the versions of the VM and of the class library.", kLow, version_command},
      {"help",
       "List the commands, or explain one.",
       kLow,
       help_command,
       {{"command name", kText, "The command to explain", kOptionalArgument},
        {"-all", kBoolean, "Describe each command", kOption, "false"}}},
  };
}

}  // namespace

std::span<const Command> all_commands() {
  [[clang::no_destroy]] static const std::vector<Command> commands = make_commands();
  return commands;
}

}  // namespace weft
