#pragma once

#include <pthread.h>

#include <optional>

#include "threads/event_count.h"
#include "threads/thread.h"

namespace weft {

// The collector's own attached thread. It is Running while it works, and polls like any other, so a pause and a step of
// concurrent work never overlap.
class BackgroundThread {
 public:
  class Work {
   public:
    virtual ~Work() = default;
    // Does whatever is due, and returns when it is to be called again if nobody wakes it before.
    virtual Deadline work_in_background(Thread& self) = 0;
  };

  explicit BackgroundThread(Work& work) : work_(work) {}
  ~BackgroundThread() { stop(); }

  // One thread at a time. False if the kernel refuses.
  bool ensure_started();
  // Thread-safe.
  void wake() { wakeups_.notify_all(); }
  // Relaxed: the wake-up that follows orders it.
  bool is_stopping() const { return is_stopping_.load(std::memory_order_relaxed); }
  // Waits for the work in progress. A safepoint, if the caller is attached.
  void stop();

 private:
  void run();

  Work& work_;
  std::optional<pthread_t> thread_;
  EventCount wakeups_;
  std::atomic<bool> is_stopping_ = false;
};

}  // namespace weft
