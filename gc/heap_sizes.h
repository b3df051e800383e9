#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/flags.h"
#include "base/units.h"

namespace weft {

inline constexpr size_t kSmallestRegion = 256 * kKiB;

// The flags that size the heap, checked and completed. Sizes are multiples of `region`.
struct HeapSizes {
  // Null, with HotSpot's message in `error`, if the flags cannot be met.
  static std::optional<HeapSizes> choose(const Flags& given, size_t memory, int processors, std::string& error);

  size_t region;
  size_t initial, max;
  size_t promised;              // As -Xms, or zero: the user has asked for that much to be kept.
  size_t soft_max;              // The colored-pointer collector tries to stay within it.
  size_t min_young, max_young;  // Zero leaves the bound to the collector.
  int workers;
  int concurrent_workers;                   // Zero if all work is done in pauses.
  int64_t pause_goal_nanos;                 // Zero if there is none.
  double tolerated_share = 1.0 / 13;        // Of the time, for collection, before the heap grows.
  std::optional<size_t> marking_threshold;  // Old bytes that start a cycle, in place of a prediction.
};

// The largest heap by the flags' percentages: a quarter of the memory, but up to half of a small machine's.
size_t heap_for_memory(const Flags& given, size_t memory);
// The largest heap that narrow references can address.
size_t largest_narrow_heap();
std::string describe_unreservable_heap(size_t bytes);

}  // namespace weft
