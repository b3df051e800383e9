#include "runtime/launch/failure_actions.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "base/flags.h"
#include "base/log.h"
#include "base/text.h"
#include "runtime/launch/vm.h"
#include "runtime/tools/heap_dump.h"

namespace weft {
namespace {

// Relaxed: it only elects the thread that acts.
constinit std::atomic<bool> has_run_out_of_memory = false;

// Not system(), which has this process ignore SIGQUIT meanwhile: jstack and its kin attach with that signal.
void run_shell_command(const std::string& command) {
  write_fully(STDOUT_FILENO, fmt::format("#   Executing /bin/sh -c \"{}\"...\n", command));
  const char* words[] = {"sh", "-c", command.c_str(), nullptr};
  pid_t child = 0;
  if (const int error = posix_spawn(&child, "/bin/sh", nullptr, nullptr, const_cast<char**>(words), environ)) {
    write_fully(STDOUT_FILENO, fmt::format("#   It could not be started: {}\n", std::strerror(error)));
    return;
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

}  // namespace

void run_failure_commands(std::string_view flag_name, const char* commands) {
  if (!commands) return;
  write_fully(STDOUT_FILENO, fmt::format("# -XX:{}=\"{}\"\n", flag_name, commands));
  for (std::string_view command : split_text(commands, ';')) {
    const size_t start = command.find_first_not_of(' ');
    if (start != std::string_view::npos) run_shell_command(expand_file_name(command.substr(start)));
  }
}

void act_on_out_of_memory(Thread& self, std::string_view message) {
  dump_heap_if_asked(self, message);
  const bool is_fatal = flags.CrashOnOutOfMemoryError || flags.ExitOnOutOfMemoryError;
  if (has_run_out_of_memory.exchange(true, std::memory_order_relaxed)) {
    if (!is_fatal) return;
    // The first thread is ending the process, and this one must not end it with another status.
    SafeRegion safe(self);
    while (true) pause();
  }
  if (flags.OnOutOfMemoryError) {
    SafeRegion safe(self);
    write_fully(STDOUT_FILENO, fmt::format("#\n# java.lang.OutOfMemoryError: {}\n", message));
    run_failure_commands("OnOutOfMemoryError", flags.OnOutOfMemoryError);
  }
  if (!is_fatal) return;
  write_fully(STDOUT_FILENO, fmt::format("{} due to java.lang.OutOfMemoryError: {}\n",
                                         flags.CrashOnOutOfMemoryError ? "Aborting" : "Terminating", message));
  if (flags.CrashOnOutOfMemoryError) std::abort();  // The crash handler writes the report.
  exit_vm(3);
}

}  // namespace weft
