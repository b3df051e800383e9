#include "runtime/launcher/bound_home.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace weft {
namespace {

// Ends `path` before its last slash, and returns what came after.
char* split_last_name(char* path) {
  char* slash = strrchr(path, '/');
  if (!slash) fail_launch("this program must lie in the bin folder of its home");
  *slash = '\0';
  return slash + 1;
}

// The JDK's version, if `home` has a current binding and the VM of `original`; else null.
const char* current_binding(const char* home, const char* original) {
  struct stat modules, vm;
  // Without libjava.so, libjli would turn to the home that it really lies in, and run HotSpot.
  if (stat(format_text("%s/lib/modules", home), &modules) != 0 ||
      stat(format_text("%s/lib/server/libjvm.so", original), &vm) != 0 ||
      access(format_text("%s/lib/libjava.so", home), R_OK) != 0)
    return nullptr;
  static char record[256];
  const int file = open(format_text("%s/.binding", home), O_RDONLY | O_CLOEXEC);
  if (file < 0) return nullptr;
  const ssize_t length = read(file, record, sizeof record - 1);
  close(file);
  record[length > 0 ? length : 0] = '\0';
  char* rest = record;
  const char* stamp = format_text("%ld %ld %ld %ld", modules.st_size, modules.st_mtime, vm.st_size, vm.st_mtime);
  return strcmp(strsep(&rest, "\n"), stamp) == 0 ? strsep(&rest, "\n") : nullptr;
}

const char* variable(const char* name) {
  const char* value = getenv(name);
  return value ? value : "";
}

// Binds `target`, which is `home` or its copy, and returns the JDK's version.
const char* bind_home(const char* home, const char* target) {
  const char* script = format_text("%s/bin/weft-bind", home);
  const char* command[] = {script, "--if-needed", "--into", target, nullptr};
  // The rest of the environment, such as LD_PRELOAD, is meant for the program.
  const char* environment[] = {format_text("PATH=%s:/usr/bin:/bin", variable("PATH")),
                               format_text("HOME=%s", variable("HOME")),
                               format_text("JAVA_HOME=%s", variable("JAVA_HOME")),
                               format_text("CONDA_PREFIX=%s", variable("CONDA_PREFIX")), nullptr};
  pid_t child = 0;
  if (int error =
          posix_spawn(&child, script, nullptr, nullptr, const_cast<char**>(command), const_cast<char**>(environment)))
    fail_launch(format_text("cannot run %s: %s", script, strerror(error)));
  int status = 0;  // It stays so if SIGCHLD is ignored.
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (const char* version = current_binding(target, home)) return version;
  if (WIFEXITED(status) && WEXITSTATUS(status) != 0) exit(1);  // It has said why.
  fail_launch(format_text("%s could not be bound to a JDK; run %s", target, script));
}

const char* copy_in_cache(const char* home) {
  if (const char* cache = variable("XDG_CACHE_HOME"); *cache == '/') return format_text("%s/weft%s", cache, home);
  if (const char* user = variable("HOME"); *user == '/') return format_text("%s/.cache/weft%s", user, home);
  fail_launch(format_text("%s is not bound to a JDK, and HOME is not set. As its owner, run bin/weft-bind", home));
}

}  // namespace

char* format_text(const char* format, ...) {
  va_list values;
  va_start(values, format);
  char* text = nullptr;
  if (vasprintf(&text, format, values) < 0) fail_launch("out of memory");
  va_end(values);
  return text;
}

void fail_launch(const char* message) {
  fprintf(stderr, "weft: %s\n", message);
  exit(1);
}

const char* bound_jdk(const BoundHome& home) {
  static char jdk[PATH_MAX];
  if (readlink(format_text("%s/lib/modules", home.path), jdk, sizeof jdk - 1) < 0)
    fail_launch(format_text("%s/lib/modules is not a link into a JDK; run bin/weft-bind", home.path));
  split_last_name(jdk);
  split_last_name(jdk);
  return jdk;
}

BoundHome enter_bound_home(char** argv) {
  static char home[PATH_MAX];
  if (readlink("/proc/self/exe", home, sizeof home - 1) < 0)
    fail_launch(format_text("cannot read /proc/self/exe: %s", strerror(errno)));
  const char* program = split_last_name(home);
  split_last_name(home);
  if (const char* version = current_binding(home, home)) return {home, program, version};
  if (access(home, W_OK) == 0) return {home, program, bind_home(home, home)};

  const char* copy = copy_in_cache(home);
  if (!current_binding(copy, home)) bind_home(home, copy);
  const char* executable = format_text("%s/bin/%s", copy, program);
  execv(executable, argv);
  fail_launch(format_text("cannot run %s: %s", executable, strerror(errno)));
}

}  // namespace weft
