#pragma once

#include <atomic>
#include <cstdint>

#include "base/futex.h"
#include "threads/backoff.h"

namespace weft {

// A leaf lock like Mutex, of four bytes, that spins first: it guards a few instructions, and a thread that slept on it
// would undo all that the spinning of monitors gains.
class QueueLock {
 public:
  void lock() {
    if (try_lock()) return;
    for (Backoff backoff; backoff.pause();) {
      // Relaxed: try_lock() looks again.
      if (state_.load(std::memory_order_relaxed) == kFree && try_lock()) return;
    }
    // Pairs with unlock().
    while (state_.exchange(kAwaited, std::memory_order_acquire) != kFree) futex_wait(state_, kAwaited);
  }

  void unlock() {
    // Pairs with the acquires in lock().
    if (state_.exchange(kFree, std::memory_order_release) == kAwaited) futex_wake_one(state_);
  }

 private:
  enum : uint32_t { kFree, kTaken, kAwaited };

  bool try_lock() {
    uint32_t expected = kFree;
    // Pairs with unlock().
    return state_.compare_exchange_strong(expected, kTaken, std::memory_order_acquire);
  }

  std::atomic<uint32_t> state_ = kFree;
};

}  // namespace weft
