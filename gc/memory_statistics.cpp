#include "gc/memory_statistics.h"

#include <algorithm>

#include "base/clock.h"
#include "objects/code_cache.h"
#include "objects/metaspace.h"

namespace weft {

PoolSizes measure_pools(const HeapUsage& usage) {
  const GenerationSizes heap(usage);
  const auto in_bytes = [](GenerationSizes::Space space) { return PoolSize{space.used * kKiB, space.capacity * kKiB}; };
  // The kernel commits these two as they are used.
  const size_t metadata = metaspace_used_bytes(), code = code_cache_used_bytes();
  return {in_bytes(heap.eden), in_bytes(heap.survivor), in_bytes(heap.old), PoolSize{metadata, metadata},
          PoolSize{code, code}};
}

void MemoryStatistics::record_pause(PauseKind kind, int64_t start, const PoolSizes& before, const PoolSizes& after) {
  const int64_t end = monotonic_nanos();
  MutexLock lock(mutex_);
  PauseHistory& history = histories_[kind];
  history = {history.count + 1, history.total_nanos + (end - start), start, end, before, after};
  raise_peaks(before);
  raise_peaks(after);
}

PauseHistory MemoryStatistics::history(PauseKind kind) {
  MutexLock lock(mutex_);
  return histories_[kind];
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
