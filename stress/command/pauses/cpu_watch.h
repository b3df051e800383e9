// Processor time as the kernel counts it, which is the same for every VM.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <map>

namespace weft::command {

struct CpuUse {
  CpuUse operator-(const CpuUse& earlier) const {
    return {process - earlier.process, collector_threads - earlier.collector_threads, others - earlier.others};
  }

  int64_t process = 0, collector_threads = 0;
  int64_t others = 0;  // Of the rest of the machine, to about 10 ms.
};

// Of a child that has not been waited for. A thread's time goes with it, so it must be watched while it lives.
class CpuWatch {
 public:
  explicit CpuWatch(pid_t child);

  // Looks at the threads, unless looking has taken a few milliseconds more than 0.1% of the time.
  void glance();
  // Since the child began.
  CpuUse read();

 private:
  struct WatchedThread {
    bool is_collector = false;
    int looks = 0;
    int64_t nanos = 0;
  };

  void look_at_threads();

  const pid_t child_;
  const int64_t start_, elsewhere_at_start_;
  std::map<int, WatchedThread> threads_;
  int64_t collector_nanos_ = 0, glancing_nanos_ = 0;
};

}  // namespace weft::command
