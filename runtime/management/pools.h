// The booted VM's memory pools and collectors, for the beans and the tools. Nothing here reaches a safepoint.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "gc/memory_statistics.h"

namespace weft {

inline constexpr int64_t kUndefinedSize = -1;
// For a pause that has no cause of its own.
inline constexpr std::string_view kNoCause = "No GC";

inline const HeapNames& heap_names() { return inspect(*the_heap).names(); }
inline MemoryStatistics& memory_statistics() { return inspect(*the_heap).statistics(); }
inline bool is_heap_pool(size_t pool) { return pool <= kOldPool; }
inline PoolSize operator+(PoolSize a, PoolSize b) { return {a.used + b.used, a.committed + b.committed}; }

// Those that this collector has.
std::vector<MemoryPool> existing_pools();
int64_t pool_limit(MemoryPool pool);
// For a Running thread, so that no pause overlaps.
PoolSizes present_pool_sizes();

}  // namespace weft
