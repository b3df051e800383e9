#include "runtime/exploration/run_server.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <string>
#include <vector>

#include "base/check.h"
#include "base/log.h"
#include "base/text.h"

namespace weft::exploration {
namespace {

struct OpenFile {
  int descriptor, mode;
  off_t position;
};

// After a fork their positions would be common to all runs. Jars are among them.
std::vector<OpenFile> list_open_files() {
  std::vector<OpenFile> files;
  DIR* folder = opendir("/proc/self/fd");
  if (!folder) fatal("cannot list the open files in /proc/self/fd");
  while (const dirent* entry = readdir(folder)) {
    int descriptor = parse_number<int>(entry->d_name).value_or(0);
    if (struct stat status{}; descriptor > STDERR_FILENO && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
      files.push_back({descriptor, fcntl(descriptor, F_GETFL), lseek(descriptor, 0, SEEK_CUR)});
  }
  closedir(folder);
  return files;
}

void open_again(const OpenFile& file) {
  int own = open(fmt::format("/proc/self/fd/{}", file.descriptor).c_str(), file.mode & (O_ACCMODE | O_APPEND));
  if (own >= 0) {
    dup3(own, file.descriptor, O_CLOEXEC);
    close(own);
  }
  lseek(file.descriptor, file.position, SEEK_SET);
}

// One is sent only when the one before has been answered.
std::optional<Chooser> read_request(int channel) {
  std::string line;
  while (!line.ends_with('\n')) {
    char buffer[4096];
    ssize_t count = TEMP_FAILURE_RETRY(read(channel, buffer, sizeof buffer));
    if (count <= 0) return std::nullopt;
    line.append(buffer, count);
  }
  std::string_view request(line.data(), line.size() - 1);
  if (consume_prefix(request, "schedule\t")) return Chooser::following(request);
  std::optional<uint64_t> seed = consume_prefix(request, "seed\t") ? parse_number<uint64_t>(request) : std::nullopt;
  return seed ? std::optional(Chooser(*seed)) : std::nullopt;
}

}  // namespace

void send_line(int channel, std::string_view line) { write_fully(channel, fmt::format("{}\n", line)); }

Chooser serve_runs(int channel) {
  const std::vector<OpenFile> files = list_open_files();
  while (std::optional<Chooser> chooser = read_request(channel)) {
    pid_t run = fork();
    if (run < 0) fatal(fmt::format("cannot fork a run: {}", std::strerror(errno)));
    if (run == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      for (const OpenFile& file : files) open_again(file);
      return std::move(*chooser);
    }
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(run, &status, 0));
    send_line(channel, fmt::format("end\t{}", WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status)));
  }
  _exit(0);
}

}  // namespace weft::exploration
