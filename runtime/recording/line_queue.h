#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/mutex.h"

namespace weft {

// Lines on their way to a file. Unlike a log's, adding one never wakes a thread or waits for the file, and lines that
// find the queue full are counted in a line "lost\tCOUNT". Thread-safe.
class LineQueue {
 public:
  LineQueue(int file, size_t capacity) : file_(file), capacity_(capacity) {}

  // With its line end.
  void add(std::string_view line);
  void write_out();

 private:
  const int file_;
  const size_t capacity_;
  Mutex queue_mutex_;
  std::string queued_ GUARDED_BY(queue_mutex_);
  uint64_t lost_ GUARDED_BY(queue_mutex_) = 0;
  Mutex file_mutex_;
  std::string in_flight_ GUARDED_BY(file_mutex_);
};

}  // namespace weft
