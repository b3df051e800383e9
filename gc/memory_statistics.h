// What the management beans are told of memory and pauses.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <span>
#include <string_view>

#include "base/mutex.h"
#include "gc/heap.h"
#include "gc/pause_log.h"

namespace weft {

class RootSources;

enum MemoryPool : uint8_t { kEdenPool, kSurvivorPool, kOldPool, kMetaspacePool, kCodePool, kPoolCount };
enum PauseKind : uint8_t { kYoungPause, kCyclePause, kFullPause, kPauseKindCount };

struct PoolSize {
  size_t used = 0, committed = 0;
};
using PoolSizes = std::array<PoolSize, kPoolCount>;

// The heap's pools are its regions, divided as in the log.
PoolSizes measure_pools(const HeapUsage& usage);

inline constexpr size_t kMaxCollectors = 4;
// Tools see the Z collector's cycles and its pauses as separate collectors.
enum ZCollectorKind : uint8_t { kMinorCycle, kMinorPause, kMajorCycle, kMajorPause };

struct CollectorNames {
  bool manages(size_t pool) const { return first_pool <= pool && pool <= last_pool; }

  const char* name;
  const char* action;  // In a notification.
  MemoryPool first_pool, last_pool;
  int jstat_column;  // 0 for YGC, 1 for FGC, 2 for CGC, or -1.
};

// What tools know from HotSpot's collector of the same kind.
struct HeapNames {
  const char* heap;
  const char* flag;
  std::array<const char*, kPoolCount> pools;   // Null for one that it does not have.
  std::span<const CollectorNames> collectors;  // By PauseKind or ZCollectorKind.
};
extern const HeapNames kG1Names, kZNames;

struct CollectionHistory {
  size_t collector = 0;
  int64_t count = 0, total_nanos = 0;
  // Of the latest one. Times are on the monotonic clock.
  std::string_view cause;
  int64_t start = 0, end = 0;
  PoolSizes before, after;
};

// Thread-safe.
class MemoryStatistics {
 public:
  // The pause or cycle ends now. `collector` indexes HeapNames::collectors, and `cause` is a literal or empty.
  void record(size_t collector, std::string_view cause, int64_t start, const PoolSizes& before, const PoolSizes& after);
  CollectionHistory history(size_t collector);
  // Pools shrink only through collection, so it is enough to look at pauses and when asked.
  PoolSize peak(MemoryPool pool, const PoolSizes& now);
  void reset_peak(MemoryPool pool, const PoolSizes& now);

  // From now on each record is also queued for one listener. If that falls far behind, the oldest are dropped.
  void start_queueing();
  // The only function here that is a safepoint.
  CollectionHistory await_queued(Thread& self);

 private:
  void raise_peaks(const PoolSizes& sizes) REQUIRES(mutex_);

  Mutex mutex_;
  std::array<CollectionHistory, kMaxCollectors> histories_ GUARDED_BY(mutex_);
  PoolSizes peaks_ GUARDED_BY(mutex_);
  std::optional<std::deque<CollectionHistory>> queue_ GUARDED_BY(mutex_);
  Condition queued_;
};

class InspectedHeap : public LoggedHeap {
 public:
  virtual const HeapSizes& sizes() const = 0;
  virtual MemoryStatistics& statistics() = 0;
  virtual const HeapNames& names() const = 0;
  virtual const RootSources& root_sources() const = 0;

 protected:
  ~InspectedHeap() = default;
};

inline InspectedHeap& inspect(Heap& heap) { return heap.inspected(); }

}  // namespace weft
