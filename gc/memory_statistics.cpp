#include "gc/memory_statistics.h"

#include <algorithm>

#include "base/clock.h"
#include "objects/code_cache.h"
#include "objects/metaspace.h"

namespace weft {
namespace {

constexpr size_t kMaxQueuedCollections = 4096;

constexpr CollectorNames kG1Collectors[] = {{"G1 Young Generation", "end of minor GC", kEdenPool, kOldPool, 0},
                                            {"G1 Concurrent GC", "end of concurrent GC pause", kOldPool, kOldPool, 2},
                                            {"G1 Old Generation", "end of major GC", kEdenPool, kOldPool, 1}};
constexpr CollectorNames kZCollectors[] = {{"ZGC Minor Cycles", "end of GC cycle", kEdenPool, kOldPool, -1},
                                           {"ZGC Minor Pauses", "end of GC pause", kEdenPool, kOldPool, 0},
                                           {"ZGC Major Cycles", "end of GC cycle", kEdenPool, kOldPool, -1},
                                           {"ZGC Major Pauses", "end of GC pause", kEdenPool, kOldPool, 2}};

}  // namespace

constinit const HeapNames kG1Names{"garbage-first heap",
                                   "UseG1GC",
                                   {"G1 Eden Space", "G1 Survivor Space", "G1 Old Gen", "Metaspace", "CodeCache"},
                                   kG1Collectors};
constinit const HeapNames kZNames{
    "ZHeap", "UseZGC", {"ZGC Young Generation", nullptr, "ZGC Old Generation", "Metaspace", "CodeCache"}, kZCollectors};

PoolSizes measure_pools(const HeapUsage& usage) {
  const GenerationSizes heap(usage);
  const auto in_bytes = [](GenerationSizes::Space space) { return PoolSize{space.used * kKiB, space.capacity * kKiB}; };
  // The kernel commits these two as they are used.
  const size_t metadata = metaspace_used_bytes(), code = code_cache_used_bytes();
  return {in_bytes(heap.eden), in_bytes(heap.survivor), in_bytes(heap.old), PoolSize{metadata, metadata},
          PoolSize{code, code}};
}

void MemoryStatistics::record(size_t collector, std::string_view cause, int64_t start, const PoolSizes& before,
                              const PoolSizes& after) {
  const int64_t end = monotonic_nanos();
  MutexLock lock(mutex_);
  CollectionHistory& history = histories_[collector];
  history = {collector, history.count + 1, history.total_nanos + (end - start), cause, start, end, before, after};
  raise_peaks(before);
  raise_peaks(after);
  if (!queue_) return;
  if (queue_->size() == kMaxQueuedCollections) queue_->pop_front();
  queue_->push_back(history);
  queued_.notify_one();
}

CollectionHistory MemoryStatistics::history(size_t collector) {
  MutexLock lock(mutex_);
  return histories_[collector];
}

void MemoryStatistics::start_queueing() {
  MutexLock lock(mutex_);
  if (!queue_) queue_.emplace();
}

CollectionHistory MemoryStatistics::await_queued(Thread& self) {
  SafeRegion safe(self);
  MutexLock lock(mutex_);
  while (queue_->empty()) queued_.wait(mutex_);
  CollectionHistory oldest = queue_->front();
  queue_->pop_front();
  return oldest;
}

PoolSize MemoryStatistics::peak(MemoryPool pool, const PoolSizes& now) {
  MutexLock lock(mutex_);
  raise_peaks(now);
  return peaks_[pool];
}

void MemoryStatistics::reset_peak(MemoryPool pool, const PoolSizes& now) {
  MutexLock lock(mutex_);
  peaks_[pool] = now[pool];
}

void MemoryStatistics::raise_peaks(const PoolSizes& sizes) {
  for (size_t pool = 0; pool < kPoolCount; pool++) {
    peaks_[pool] = {std::max(peaks_[pool].used, sizes[pool].used),
                    std::max(peaks_[pool].committed, sizes[pool].committed)};
  }
}

}  // namespace weft
