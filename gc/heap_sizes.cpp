#include "gc/heap_sizes.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/clock.h"
#include "base/units.h"
#include "base/virtual_memory.h"
#include "gc/encoding.h"

namespace weft {
namespace {

constexpr size_t kSmallestHeap = 2 * kMiB;
constexpr size_t kLargestHeap = kEncodingRange - kPreferredHeap;
constexpr size_t kLargestColoredHeap = kHeapRange / 4;

size_t percentage_of(size_t memory, double percentage) {
  return static_cast<size_t>(static_cast<double>(memory) * percentage / 100);
}

size_t region_size_for(size_t max_heap, const Flags& given) {
  constexpr size_t kMostRegions = 4096, kFewestRegions = 8, kLargestRegion = 512 * kMiB;
  // Moving beside the program costs nothing for each region, and small ones waste less behind a large object.
  if (given.UseZGC) return std::max(kSmallestRegion, std::bit_ceil(max_heap / kMostRegions));
  if (size_t requested = given.G1HeapRegionSize) {
    return std::bit_floor(std::clamp(std::min(requested, max_heap / kFewestRegions), kSmallestRegion, kLargestRegion));
  }
  if (max_heap <= 64 * kMiB) return kSmallestRegion;
  return std::max(kMiB, std::bit_ceil(max_heap / kMostRegions));
}

// Memory bandwidth runs out before a large machine's processors do.
int64_t default_workers(int processors) { return processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8; }

void choose_goals(const Flags& given, HeapSizes& sizes) {
  constexpr size_t kDefaultPauseMillis = 3, kLongestPauseMillis = 1'000'000;
  if (given.UseSerialGC) sizes.workers = 1;
  // The move stress collects everything in each of its pauses.
  bool is_concurrent =
      !given.UseSerialGC && !given.UseParallelGC && given.StressMoveInterval <= 0 && !given.StressMoveAtNewCallers;
  int64_t markers = given.ConcGCThreads > 0 ? given.ConcGCThreads : (sizes.workers + 2) / 4;
  sizes.concurrent_workers = is_concurrent ? static_cast<int>(std::clamp<int64_t>(markers, 1, sizes.workers)) : 0;
  // This is only a limit: it uses as many as there are idle processors.
  if (given.UseZGC) sizes.concurrent_workers = given.ConcGCThreads > 0 ? static_cast<int>(markers) : sizes.workers;
  size_t millis = given.MaxGCPauseMillis == 0 && is_concurrent ? kDefaultPauseMillis : given.MaxGCPauseMillis;
  sizes.pause_goal_nanos = static_cast<int64_t>(std::min(millis, kLongestPauseMillis)) * kNanosPerMilli;
  sizes.tolerated_share = 1 / (1 + static_cast<double>(given.GCTimeRatio));
  if (given.InitiatingHeapOccupancyPercent >= 0) {
    sizes.marking_threshold =
        sizes.max / 100 * static_cast<size_t>(std::min<int64_t>(given.InitiatingHeapOccupancyPercent, 100));
  }
}

}  // namespace

std::optional<HeapSizes> HeapSizes::choose(const Flags& given, size_t memory, int processors, std::string& error) {
  const size_t default_max = std::min(heap_for_memory(given, memory), kLargestHeap);
  size_t max = given.MaxHeapSize ? given.MaxHeapSize : std::max(default_max, given.InitialHeapSize);
  if (max < kSmallestHeap) {
    error = "Too small maximum heap";
  } else if (given.InitialHeapSize > max) {
    error = "Initial heap size set to a larger value than the maximum heap size";
  } else if (given.InitialHeapSize != 0 && given.InitialHeapSize < kMiB) {
    error = "Too small initial heap";
  } else if (given.UseZGC && given.SoftMaxHeapSize > max) {
    error = "SoftMaxHeapSize must be less than or equal to the maximum heap size";
  } else if (max > (given.UseZGC ? kLargestColoredHeap : kLargestHeap)) {
    error = describe_unreservable_heap(max);
  } else {
    HeapSizes sizes{};
    sizes.region = region_size_for(max, given);
    sizes.max = align_up(max, sizes.region);
    auto fitted = [&](size_t bytes) { return align_up(std::min(bytes, sizes.max), sizes.region); };
    const size_t default_initial = std::max(percentage_of(memory, given.InitialRAMPercentage), 8 * kMiB);
    sizes.initial = fitted(given.InitialHeapSize ? given.InitialHeapSize : default_initial);
    sizes.promised = given.AlwaysPreTouch ? sizes.initial : fitted(given.InitialHeapSize);
    sizes.soft_max = given.SoftMaxHeapSize ? fitted(given.SoftMaxHeapSize) : sizes.max;
    sizes.min_young = fitted(given.NewSize);
    sizes.max_young = given.MaxNewSize ? std::max(fitted(given.MaxNewSize), sizes.min_young) : 0;
    // Each worker holds copy buffers, which a small heap cannot spare.
    int64_t workers = given.ParallelGCThreads > 0 ? given.ParallelGCThreads : default_workers(processors);
    sizes.workers =
        static_cast<int>(std::clamp<int64_t>(workers, 1, static_cast<int64_t>(sizes.max / sizes.region / 4)));
    choose_goals(given, sizes);
    return sizes;
  }
  return std::nullopt;
}

size_t heap_for_memory(const Flags& given, size_t memory) {
  constexpr size_t kSmallHeap = 126 * kMiB;
  const size_t if_small = percentage_of(memory, given.MinRAMPercentage);
  if (if_small < kSmallHeap) return std::max(if_small, kSmallestHeap);
  return std::max(percentage_of(memory, given.MaxRAMPercentage), kSmallHeap);
}

size_t largest_narrow_heap() { return kLargestHeap; }

std::string describe_unreservable_heap(size_t bytes) {
  return fmt::format("Could not reserve enough space for {}KB object heap", bytes / kKiB);
}

}  // namespace weft
