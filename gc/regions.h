// The heap's address range, in regions of one size. Objects and fillers lie back to back from a region's bottom to its
// top. An object of more than half a region is humongous and has a run of regions to itself.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <span>

#include "base/function_ref.h"
#include "base/mutex.h"
#include "memory_model/shared.h"
#include "objects/object.h"

namespace weft {

enum class RegionKind : uint8_t { kFree, kEden, kSurvivor, kOld, kHumongous };

struct Region {
  bool is_humongous_head() const { return humongous_head == this; }
  // Of a humongous head, the regions of its object; otherwise just itself.
  std::span<Region> run() { return {this, humongous_head ? run_length : 1}; }
  // Relaxed: the count decides only in a pause, which a Running thread cannot overlap.
  void pin() { pins.atomic().fetch_add(1, std::memory_order_relaxed); }
  void unpin() { pins.atomic().fetch_sub(1, std::memory_order_relaxed); }
  bool is_pinned() const { return pins.load_relaxed() != 0; }

  std::byte* bottom = nullptr;
  // Relaxed: it hands out memory and publishes none. These two are exact in a pause.
  Shared<std::byte*> top;
  Shared<uint32_t> pins;
  uint32_t run_length = 0;
  Region* humongous_head = nullptr;
  RegionKind kind = RegionKind::kFree;
  // Of a humongous head: the young collections that its object has still to survive in order to be old.
  uint8_t youth = 0;
  // Changes whenever the region's objects cease to be where they were, so that a note of a slot can be seen to be
  // stale.
  uint16_t generation = 0;
  bool is_committed = false;
  bool is_used = false;        // Since the kernel last zeroed it.
  bool needs_zeroing = false;  // For the humongous object that has just been given it.
};

class Regions {
 public:
  // Null if there is no room within `range` of the encoding's base. With `trap_stale`, free regions cannot be
  // read and are reused as late as possible.
  static std::unique_ptr<Regions> reserve(size_t heap_size, uintptr_t range, size_t region_size, bool trap_stale);
  Regions(std::span<std::byte> memory, size_t region_size, bool trap_stale);
  ~Regions();

  std::span<std::byte> memory() const { return memory_; }
  int shift() const { return shift_; }
  size_t region_size() const { return size_t{1} << shift_; }
  size_t largest_ordinary_object() const { return region_size() / 2; }
  size_t regions_for(size_t bytes) const { return (bytes + region_size() - 1) >> shift_; }
  size_t capacity() const { return memory_.size() >> shift_; }
  // What the program's own allocations leave free; see Heap::allocate_from_reserve. The smallest heaps cannot spare it.
  size_t reserve_count() const { return capacity() >= 32 ? 1 : 0; }
  size_t index_of(const void* address) const {
    return static_cast<size_t>(static_cast<const std::byte*>(address) - memory_.data()) >> shift_;
  }
  Region& containing(const void* address) const { return regions_[index_of(address)]; }
  std::byte* end_of(const Region& region) const { return region.bottom + region_size(); }
  bool is_young(Ref object) const;

  // Where a short program will make its few objects, which are not worth clearing a huge page.
  void spare_huge_page(std::byte* start) const;

  // Thread-safe. Null if none is free.
  Region* take(RegionKind kind);
  // Thread-safe. Regions for one object; returns the first, or null. The taker then has them zeroed.
  Region* take_humongous(size_t bytes);
  void zero_humongous(Region& head, size_t bytes) const;
  size_t count(RegionKind kind) const { return counts_[static_cast<size_t>(kind)].load(std::memory_order_relaxed); }
  size_t used_count() const { return capacity() - count(RegionKind::kFree); }
  // Those that are free.
  size_t spare_committed_count() const { return committed_count() - std::min(committed_count(), used_count()); }
  size_t committed_count() const { return committed_count_.load(std::memory_order_relaxed); }
  // Thread-safe. Visits at most `most` of those that have ever been taken, evenly spaced, and returns the spacing.
  size_t sample_kinds(size_t most, FunctionRef<void(RegionKind)> visit);

  // In a pause: all that have ever been taken, some now free.
  std::span<Region> touched() const NO_THREAD_SAFETY_ANALYSIS { return {regions_.get(), touched_count_}; }
  // In a pause, or for a region that nobody else can reach. A humongous kind needs its `head`, and its
  // regions in ascending order.
  void reassign(Region& region, RegionKind kind, std::byte* top, Region* head = nullptr);
  void release(Region& region) { reassign(region, RegionKind::kFree, region.bottom); }
  // Thread-safe. Gives the highest free region back to the kernel, unless no more than `keep` are committed.
  bool uncommit_one_above(size_t keep);
  // Thread-safe. Has the kernel supply the lowest free region that it has not, unless `wanted` free ones are committed,
  // so that no pause waits for page faults. Slow.
  bool commit_one_ahead(size_t wanted);

 private:
  Region* find_free_run(size_t length) REQUIRES(mutex_);
  void set_kind(Region& region, RegionKind kind) REQUIRES(mutex_);
  void uncommit(Region& region) REQUIRES(mutex_);

  const std::span<std::byte> memory_;
  const int shift_;
  const bool trap_stale_;
  const std::unique_ptr<Region[]> regions_;
  Mutex mutex_;
  size_t search_start_ GUARDED_BY(mutex_) = 0;
  size_t touched_count_ GUARDED_BY(mutex_) = 0;
  // Written under the mutex. Relaxed: outside a pause they are only estimates.
  std::array<std::atomic<size_t>, static_cast<size_t>(RegionKind::kHumongous) + 1> counts_{};
  std::atomic<size_t> committed_count_ = 0;
};

}  // namespace weft
