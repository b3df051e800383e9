// Totals that the rest of the runtime keeps for the management beans and jstat. None is touched on a fast path.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

namespace weft {

class LoaderData;
struct Method;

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
  Counter class_bytes_loaded, class_bytes_unloaded, class_loading_nanos;
  Counter compilation_nanos, compilations, failed_compilations, outdated_compilations;
  Counter threads_started, live_threads, peak_threads, daemon_threads;  // Platform threads.
  Counter bytes_of_ended_threads;
};

inline constinit VmCounters vm_counters;

// Of a time on the monotonic clock.
int64_t uptime_millis_at(int64_t nanos);
int64_t epoch_millis_at(int64_t nanos);

void count_loaded_class(LoaderData& owner, size_t class_file_bytes);

// Adds its scope to class_loading_nanos, unless the thread is in another already.
class ClassLoadingTimer {
 public:
  ClassLoadingTimer();
  ~ClassLoadingTimer();
  ClassLoadingTimer(const ClassLoadingTimer&) = delete;

 private:
  int64_t start_;
};

// Code is outdated if an assumption has failed before it could be installed.
enum class CompilationOutcome { kInstalled, kFailed, kOutdated };
void count_compilation(const Method& method, bool is_osr, CompilationOutcome outcome);

// The latest of an outcome, as jstat shows it.
struct CompilationNote {
  enum Kind { kNone, kWholeMethod, kLoop };

  std::string method;
  Kind kind = kNone;
  size_t bytecodes = 0;
};
CompilationNote latest_compilation(CompilationOutcome outcome);

}  // namespace weft
