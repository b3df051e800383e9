// One destination of -Xlog. A line is decorated when it is queued, and written later.
//
// A file has a thread of its own to write it, so a slow disk delays nobody until kQueueLimit bytes are waiting.
// Standard output and error are written by whoever delivers, which keeps their lines in order with the program's own;
// under -Xlog:async they have a thread too.
#pragma once

#include <pthread.h>

#include <memory>
#include <optional>
#include <string>

#include "base/log_config.h"
#include "base/log_decorations.h"
#include "base/log_file.h"
#include "base/mutex.h"

namespace weft {

// Thread-safe.
class LogOutput {
 public:
  static constexpr size_t kQueueLimit = 2 * kMiB;

  // Null, with the reason in `error`, if the file cannot be opened.
  static std::unique_ptr<LogOutput> open(const LogOutputConfig& config, std::optional<LogOverflow> async,
                                         std::string& error);
  LogOutput(const LogOutputConfig& config, LogOverflow overflow);
  // Writes what is left.
  ~LogOutput();

  // Never waits for the file. False if the output does not take such lines.
  bool queue(LogLevel level, LogTopic topic, std::string_view message);
  // Sees to it that the queued lines get written.
  void deliver();
  // Returns when they have been.
  void flush();

 private:
  void start_writer();
  bool await_lines();

  const LogOutputConfig config_;
  const LogOverflow overflow_;
  std::optional<pthread_t> writer_;

  // Taken first, and held while the file is written.
  Mutex file_mutex_;
  LogFile file_ GUARDED_BY(file_mutex_);
  std::string in_flight_ GUARDED_BY(file_mutex_);

  Mutex queue_mutex_;
  Condition delivered_;
  LogDecorations decorations_ GUARDED_BY(queue_mutex_);
  std::string queued_ GUARDED_BY(queue_mutex_);
  size_t dropped_ GUARDED_BY(queue_mutex_) = 0;
  bool is_closing_ GUARDED_BY(queue_mutex_) = false;
};

}  // namespace weft
