#include "runtime/tools/tool_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/mutex.h"
#include "base/text.h"

namespace weft {
namespace {

constinit Mutex tool_files_mutex;
constinit bool tool_files_removed GUARDED_BY(tool_files_mutex) = false;
// A forked child leaves its parent's files alone, and the mutex too. Relaxed: it is compared only with the own id.
constinit std::atomic<pid_t> tool_files_owner = 0;
// Never freed, for the sake of the crash handler. The store releases the text to its acquire.
constinit std::atomic<const char*> created_tool_files[2] = {};

bool is_forked_child() {
  const pid_t owner = tool_files_owner.load(std::memory_order_relaxed);
  return owner != 0 && owner != getpid();
}

// Containers often run under a number that has no name. The tools accept any.
std::string user_name() {
  passwd entry{};
  passwd* found = nullptr;
  char text[4096];
  getpwuid_r(geteuid(), &entry, text, sizeof text, &found);
  return found ? entry.pw_name : std::to_string(geteuid());
}

const std::string& counters_folder() {
  [[clang::no_destroy]] static const std::string path = fmt::format("{}/hsperfdata_{}", kToolFolder, user_name());
  return path;
}

// Only this user can put anything there. As /tmp is sticky, nobody else can replace it either.
bool is_counters_folder_safe() {
  struct stat status{};
  return lstat(counters_folder().c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string counters_of(pid_t process) { return fmt::format("{}/{}", counters_folder(), process); }
std::string socket_prefix() { return fmt::format("{}/.java_pid", kToolFolder); }

// The paths that are `prefix` and then the id of a process that does not exist.
void for_each_file_without_process(const std::string& prefix, FunctionRef<void(const char* path, pid_t)> visit) {
  glob_t found{};
  glob((prefix + "[0-9]*").c_str(), GLOB_NOSORT | GLOB_NOESCAPE, nullptr, &found);
  for (size_t i = 0; i < found.gl_pathc; i++) {
    const pid_t process = parse_number<pid_t>(found.gl_pathv[i] + prefix.size()).value_or(0);
    if (process > 0 && kill(process, 0) != 0 && errno == ESRCH) visit(found.gl_pathv[i], process);
  }
  globfree(&found);
}

void remove_own_socket(const char* path) {
  struct stat status{};
  if (lstat(path, &status) == 0 && S_ISSOCK(status.st_mode) && status.st_uid == geteuid()) unlink(path);
}

// A VM in another namespace of process ids may share the folder. It holds a lock on its counters.
bool remove_unless_locked(const char* path) {
  const int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return false;
  const bool is_removed = flock(file, LOCK_EX | LOCK_NB) == 0 && unlink(path) == 0;
  close(file);
  return is_removed;
}

// Those of an earlier process with this id would mislead the tools.
void remove_files_of_namesake() {
  // From here on a child that is forked must not wait for the mutex.
  tool_files_owner.store(getpid(), std::memory_order_relaxed);
  MutexLock lock(tool_files_mutex);
  const auto is_created = [](ToolFile file) {
    return created_tool_files[static_cast<int>(file)].load(std::memory_order_acquire) != nullptr;
  };
  if (!is_created(ToolFile::kCounters) && is_counters_folder_safe()) {
    const std::string counters = counters_of(getpid());
    if (access(counters.c_str(), F_OK) == 0 && !remove_unless_locked(counters.c_str())) return;
  }
  if (!is_created(ToolFile::kSocket)) remove_own_socket(tool_file_path(ToolFile::kSocket).c_str());
}

}  // namespace

std::string tool_file_path(ToolFile file) {
  return file == ToolFile::kSocket ? socket_prefix() + std::to_string(getpid()) : counters_of(getpid());
}

bool create_tool_file(ToolFile file, FunctionRef<bool(const char*)> create) {
  if (is_forked_child()) return false;
  if (file == ToolFile::kCounters) {
    mkdir(counters_folder().c_str(), 0755);
    if (!is_counters_folder_safe()) return false;
  }
  const std::string path = tool_file_path(file);
  tool_files_owner.store(getpid(), std::memory_order_relaxed);
  MutexLock lock(tool_files_mutex);
  if (tool_files_removed) return false;
  // Native code may call exit() behind the VM's back.
  [[maybe_unused]] static const int once = std::atexit(remove_tool_files);
  if (!create(path.c_str())) return false;
  std::atomic<const char*>& created = created_tool_files[static_cast<int>(file)];
  if (!created.load(std::memory_order_acquire)) created.store(strdup(path.c_str()), std::memory_order_release);
  return true;
}

void remove_tool_files() {
  if (is_forked_child()) return;
  MutexLock lock(tool_files_mutex);
  if (!std::exchange(tool_files_removed, true)) remove_tool_files_after_crash();
}

void remove_tool_files_after_crash() {
  if (is_forked_child()) return;
  for (const std::atomic<const char*>& created : created_tool_files) {
    if (const char* path = created.load(std::memory_order_acquire)) unlink(path);
  }
}

void remove_files_of_dead_vms(bool thorough) {
  if (is_forked_child()) return;
  remove_files_of_namesake();
  if (is_counters_folder_safe()) {
    for_each_file_without_process(counters_folder() + "/", [](const char* path, pid_t process) {
      if (remove_unless_locked(path)) remove_own_socket((socket_prefix() + std::to_string(process)).c_str());
    });
  }
  if (!thorough) return;
  for_each_file_without_process(socket_prefix(), [&](const char* path, pid_t process) {
    if (access(counters_of(process).c_str(), F_OK) != 0) remove_own_socket(path);
  });
}

}  // namespace weft
