#pragma once

#include <atomic>
#include <utility>
#include <vector>

#include "base/mutex.h"

namespace weft {

// What barriers report to the collector. Each thread fills a buffer of its own, and hands it in when it is full.
template <typename T>
class BarrierLog {
 public:
  using Buffer = std::vector<T>;

  void add(Buffer& own, T entry) {
    if (own.capacity() == 0) own.reserve(kBufferLength);
    own.push_back(entry);
    if (own.size() == kBufferLength) hand_in(own);
  }
  // By the buffer's thread, or whoever has stopped it.
  void hand_in(Buffer& own) {
    if (own.empty()) return;
    MutexLock lock(mutex_);
    full_.push_back(std::exchange(own, {}));
    backlog_.store(full_.size(), std::memory_order_relaxed);
  }
  // Empty if there is none.
  Buffer take() {
    MutexLock lock(mutex_);
    if (full_.empty()) return {};
    Buffer taken = std::move(full_.back());
    full_.pop_back();
    backlog_.store(full_.size(), std::memory_order_relaxed);
    return taken;
  }
  void clear() {
    MutexLock lock(mutex_);
    full_.clear();
    backlog_.store(0, std::memory_order_relaxed);
  }
  // The buffers that wait to be taken. Relaxed: a hint.
  size_t backlog() const { return backlog_.load(std::memory_order_relaxed); }

 private:
  static constexpr size_t kBufferLength = 512;

  Mutex mutex_;
  std::vector<Buffer> full_ GUARDED_BY(mutex_);
  std::atomic<size_t> backlog_ = 0;
};

}  // namespace weft
