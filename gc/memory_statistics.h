// What the management beans are told of memory and pauses.
#pragma once

#include <array>

#include "base/mutex.h"
#include "gc/heap.h"
#include "gc/pause_log.h"

namespace weft {

enum MemoryPool : uint8_t { kEdenPool, kSurvivorPool, kOldPool, kMetaspacePool, kCodePool, kPoolCount };
enum PauseKind : uint8_t { kYoungPause, kCyclePause, kFullPause, kPauseKindCount };

struct PoolSize {
  size_t used = 0, committed = 0;
};
using PoolSizes = std::array<PoolSize, kPoolCount>;

// The heap's pools are its regions, divided as in the log.
PoolSizes measure_pools(const HeapUsage& usage);

struct PauseHistory {
  int64_t count = 0, total_nanos = 0;
  // Of the latest one. Times are on the monotonic clock.
  int64_t start = 0, end = 0;
  PoolSizes before, after;
};

// Thread-safe. No safepoint.
class MemoryStatistics {
 public:
  // The pause ends now.
  void record_pause(PauseKind kind, int64_t start, const PoolSizes& before, const PoolSizes& after);
  PauseHistory history(PauseKind kind);
  // Pools shrink only through collection, so it is enough to look at pauses and when asked.
  PoolSize peak(MemoryPool pool, const PoolSizes& now);
  void reset_peak(MemoryPool pool, const PoolSizes& now);

 private:
  void raise_peaks(const PoolSizes& sizes) REQUIRES(mutex_);

  Mutex mutex_;
  std::array<PauseHistory, kPauseKindCount> histories_ GUARDED_BY(mutex_);
  PoolSizes peaks_ GUARDED_BY(mutex_);
};

class InspectedHeap : public LoggedHeap {
 public:
  virtual const HeapSizes& sizes() const = 0;
  virtual MemoryStatistics& statistics() = 0;
  // Inside at_safepoint. Visits each strongly reachable object once. `visit` changes no root.
  virtual void for_each_reachable(FunctionRef<void(Ref)> visit) = 0;

 protected:
  ~InspectedHeap() = default;
};

InspectedHeap& inspect(Heap& heap);

}  // namespace weft
