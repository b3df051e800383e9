// Where a log's text ends up. A full file is renamed to NAME.0, then NAME.1 and so on, around a ring of archives.
#pragma once

#include <string>
#include <string_view>

#include "base/log_config.h"

namespace weft {

// Not thread-safe.
class LogFile {
 public:
  LogFile() = default;
  LogFile(const LogFile&) = delete;
  ~LogFile();

  // Archives a file that is there already. Returns what went wrong, if anything.
  std::string open(const LogOutputConfig& config);
  // A file ends with the line that fills it. The first failure is reported on stderr.
  void write(std::string_view text);

 private:
  std::string archive_path(size_t number) const;
  size_t free_or_oldest_archive() const;
  bool archive();
  bool reopen();
  void report_failure(std::string_view action);

  std::string path_;
  int descriptor_ = -1;
  bool owns_descriptor_ = false;
  bool has_failed_ = false;
  size_t archive_count_ = 0, next_archive_ = 0;
  size_t size_limit_ = 0, size_ = 0;
};

}  // namespace weft
