// The bracketed prefix of a log line.
#pragma once

#include <array>
#include <string>

#include "base/log_config.h"

namespace weft {

// Of one output. Not thread-safe.
class LogDecorations {
 public:
  explicit LogDecorations(uint32_t decorators);

  // Each decoration is padded to the widest that it has been.
  void append_line(std::string& text, LogLevel level, LogTopic topic, std::string_view message);

 private:
  uint32_t decorators_;
  std::array<size_t, kLogDecoratorCount> widths_{};
};

// Replaces %p by the process id, %t by the time at which the VM started and %hn by the host's name.
std::string expand_log_file_name(std::string_view pattern);

}  // namespace weft
