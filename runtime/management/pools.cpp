#include "runtime/management/pools.h"

#include "base/flags.h"

namespace weft {

std::vector<MemoryPool> existing_pools() {
  std::vector<MemoryPool> pools;
  for (size_t pool = 0; pool < kPoolCount; pool++) {
    if (heap_names().pools[pool]) pools.push_back(static_cast<MemoryPool>(pool));
  }
  return pools;
}

int64_t pool_limit(MemoryPool pool) {
  if (pool == kOldPool) return static_cast<int64_t>(the_heap->max_bytes());
  if (pool == kCodePool) return static_cast<int64_t>(flags.ReservedCodeCacheSize);
  return pool == kMetaspacePool && flags.MaxMetaspaceSize ? static_cast<int64_t>(flags.MaxMetaspaceSize)
                                                          : kUndefinedSize;
}

PoolSizes present_pool_sizes() { return measure_pools(inspect(*the_heap).usage()); }

}  // namespace weft
