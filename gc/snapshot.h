// Which objects a marking is about, and how far it has got. See gc/snapshot_barrier.h for what threads owe it.
#pragma once

#include <unordered_set>
#include <vector>

#include "base/function_ref.h"
#include "gc/live_map.h"
#include "gc/region_table.h"

namespace weft {

enum class MarkingPhase : uint8_t {
  kIdle,
  kMarking,
  kClearingWeak,  // Marks stand still. A marked soft or weak Reference to an unmarked object reads as cleared.
  kFinalizing,    // Marking again, from what has been revived and what is to be finalized.
  kSweeping,      // Marks are final, and unmarked objects have died.
};

class Snapshot {
 public:
  Snapshot(const Regions& regions, LiveMap& live_map) : regions(regions), live(live_map), tops_(regions) {}

  // In a pause: the objects that the wanted regions hold now. Any other counts as live.
  void take(FunctionRef<bool(const Region&)> is_wanted) {
    for (Region& region : regions.touched()) {
      if (region.kind == RegionKind::kFree || !is_wanted(region)) continue;
      members_.push_back(&region);
      tops_.set(region.bottom, static_cast<uint64_t>(region.top.load_relaxed() - region.bottom) / kObjectAlignment +
                                   static_cast<uint32_t>(tops_.narrow(region.bottom)));
    }
  }
  const std::vector<Region*>& members() const { return members_; }
  // The end of what it has in a member.
  std::byte* top_of(const Region& region) const {
    return region.bottom +
           (tops_.of(region.bottom) - static_cast<uint32_t>(tops_.narrow(region.bottom))) * kObjectAlignment;
  }
  // These leave the marks to the caller.
  void forget(const Region& region) { tops_.set(region.bottom, 0); }
  void forget_all() {
    for (const Region* region : members_) forget(*region);
    members_.clear();
    MutexLock lock(late_mutex_);
    late_slots_.clear();
  }

  bool contains(Ref object) const { return static_cast<uint32_t>(encode(object)) < tops_.of(object); }
  bool is_unmarked(Ref object) const { return contains(object) && !live.is_live(object); }

  // These pair with each other: whoever sees kFinalizing sees the referents that have been cleared.
  MarkingPhase phase() const { return phase_.load(std::memory_order_acquire); }
  void set_phase(MarkingPhase phase) { phase_.store(phase, std::memory_order_release); }
  const void* phase_address() const { return &phase_; }

  // While kClearingWeak lasts: the slots that have been given an unmarked object, which a thread can only have revived.
  // A Reference that gets its referent that way has not been set aside. Thread-safe.
  void note_late_store(const NarrowRef* slot) {
    MutexLock lock(late_mutex_);
    late_slots_.insert(slot);
  }
  bool is_late_store(const NarrowRef* slot) {
    MutexLock lock(late_mutex_);
    return late_slots_.contains(slot);
  }

  const Regions& regions;
  LiveMap& live;

 private:
  RegionTable<uint64_t> tops_;  // Encoded; the top of the highest heap needs a 33rd bit.
  std::vector<Region*> members_;
  Mutex late_mutex_;
  std::unordered_set<const NarrowRef*> late_slots_ GUARDED_BY(late_mutex_);
  std::atomic<MarkingPhase> phase_ = MarkingPhase::kIdle;
};

}  // namespace weft
