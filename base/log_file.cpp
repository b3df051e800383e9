#include "base/log_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/clock.h"
#include "base/log_decorations.h"

namespace weft {

LogFile::~LogFile() {
  if (owns_descriptor_) close(descriptor_);
}

std::string LogFile::open(const LogOutputConfig& config) {
  if (!config.is_file()) {
    path_ = config.name;
    descriptor_ = config.name == "stderr" ? STDERR_FILENO : STDOUT_FILENO;
    return {};
  }
  path_ = expand_log_file_name(std::string_view(config.name).substr(LogOutputConfig::kFilePrefix.size()));
  archive_count_ = config.file_count;
  size_limit_ = config.file_size;
  if (struct stat status{}; archive_count_ > 0 && lstat(path_.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode))
      return fmt::format("Unable to log to file {0} with log file rotation: {0} is not a regular file", path_);
    // A pipe, a device or a link such as /dev/stdout must keep its name.
    if (!S_ISREG(status.st_mode)) {
      archive_count_ = 0;
    } else {
      next_archive_ = free_or_oldest_archive();
      if (!archive()) report_failure("archive");
    }
  }
  if (!reopen()) return fmt::format("Error opening log file '{}': {}", path_, std::strerror(errno));
  if (config.file_count == 0 && ftruncate(descriptor_, 0) != 0 && errno != EINVAL) report_failure("truncate");
  return {};
}

void LogFile::write(std::string_view text) {
  const bool rotates = archive_count_ > 0 && size_limit_ > 0;
  while (!text.empty()) {
    const size_t last = rotates ? text.find('\n', size_limit_ - size_ - 1) : std::string_view::npos;
    const std::string_view lines = last == std::string_view::npos ? text : text.substr(0, last + 1);
    if (!write_fully(descriptor_, lines)) report_failure("write");
    text.remove_prefix(lines.size());
    size_ += lines.size();
    if (!rotates || size_ < size_limit_) continue;
    // If either step fails, the log goes on in the file that is open. One that was deleted needs no archiving.
    if ((!archive() && errno != ENOENT) || !reopen()) report_failure("rotate");
    size_ = 0;
  }
}

std::string LogFile::archive_path(size_t number) const {
  return fmt::format("{}.{:0{}}", path_, number, std::to_string(archive_count_ - 1).size());
}

size_t LogFile::free_or_oldest_archive() const {
  size_t oldest = 0;
  int64_t oldest_time = INT64_MAX;
  for (size_t number = 0; number < archive_count_; number++) {
    struct stat status{};
    if (stat(archive_path(number).c_str(), &status) != 0) return number;
    const int64_t modified = status.st_mtim.tv_sec * kNanosPerSecond + status.st_mtim.tv_nsec;
    if (modified >= oldest_time) continue;
    oldest = number;
    oldest_time = modified;
  }
  return oldest;
}

bool LogFile::archive() {
  if (std::rename(path_.c_str(), archive_path(next_archive_).c_str()) != 0) return false;
  next_archive_ = (next_archive_ + 1) % archive_count_;
  return true;
}

bool LogFile::reopen() {
  const int opened = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (opened < 0) return false;
  if (std::exchange(owns_descriptor_, true)) close(descriptor_);
  descriptor_ = opened;
  return true;
}

void LogFile::report_failure(std::string_view action) {
  if (std::exchange(has_failed_, true)) return;
  write_fully(STDERR_FILENO, fmt::format("Could not {} log: {} ({})\n", action, path_, std::strerror(errno)));
}

}  // namespace weft
