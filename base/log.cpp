#include "base/log.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "base/clock.h"
#include "base/flags.h"

namespace weft {
namespace {

const int64_t kLoadTime = monotonic_nanos();
int log_file = STDOUT_FILENO;

}  // namespace

void write_fully(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(file, text.data(), text.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) text.remove_prefix(written);
  }
}

void log_warning(std::string_view message) {
  if (flags.PrintWarnings) write_fully(STDERR_FILENO, fmt::format("{} warning: {}\n", kVmName, message));
}

void log_info(std::string_view tags, std::string_view message) {
  const int64_t millis = (monotonic_nanos() - kLoadTime) / kNanosPerMilli;
  write_fully(log_file, fmt::format("[{}.{:03}s][info][{}] {}\n", millis / 1000, millis % 1000, tags, message));
}

void set_log_file(int file) { log_file = file; }

}  // namespace weft
