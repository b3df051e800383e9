// Totals that the rest of the runtime keeps for the management beans. None is touched on a fast path.
#pragma once

#include <atomic>
#include <cstdint>

namespace weft {

// Relaxed throughout: each stands alone, and orders nothing.
class Counter {
 public:
  int64_t get() const { return value_.load(std::memory_order_relaxed); }
  void set(int64_t value) { value_.store(value, std::memory_order_relaxed); }
  // Returns the sum.
  int64_t add(int64_t amount) { return value_.fetch_add(amount, std::memory_order_relaxed) + amount; }
  void raise_to(int64_t value) {
    int64_t seen = get();
    while (seen < value && !value_.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
    }
  }

 private:
  std::atomic<int64_t> value_ = 0;
};

struct VmCounters {
  Counter classes_loaded, classes_unloaded;  // Without arrays.
  Counter compilation_nanos;
  Counter threads_started, live_threads, peak_threads, daemon_threads;  // Platform threads.
  Counter bytes_of_ended_threads;
};

inline constinit VmCounters vm_counters;

}  // namespace weft
