// Which objects a marking is about, and how far it has got. See gc/snapshot_barrier.h for what threads owe it.
#pragma once

#include <array>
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

// Each may have a marking of its own, at the same time. A young one takes the VM's weak tables and all class loaders
// for roots, so nothing can revive one of its objects once kMarking is over.
enum Generation : uint8_t { kOldGeneration, kYoungGeneration, kGenerationCount };

class Snapshot {
 public:
  Snapshot(const Regions& regions, LiveMap& live_map, Generation generation = kOldGeneration)
      : regions(regions), live(live_map), generation(generation), tops_(regions) {
    current[generation] = this;
  }
  ~Snapshot() { current[generation] = nullptr; }
  // Those that the barriers use. Either may be null.
  static inline constinit std::array<Snapshot*, kGenerationCount> current{};

  // While the phase is kIdle, or in a pause. Any object that has not been added counts as live.
  void add(Region& region, std::byte* top) {
    members_.push_back(&region);
    tops_.set(region.bottom, top);
  }
  // In a pause: adds the objects that the wanted regions hold now.
  void take(FunctionRef<bool(const Region&)> is_wanted) {
    for (Region& region : regions.touched()) {
      if (region.kind != RegionKind::kFree && is_wanted(region)) add(region, region.top.load_relaxed());
    }
  }
  const std::vector<Region*>& members() const { return members_; }
  // The end of what it has in a member.
  std::byte* top_of(const Region& region) const { return tops_.of(region.bottom); }
  // These leave the marks to the caller.
  void forget(const Region& region) { tops_.set(region.bottom, nullptr); }
  void forget_all() {
    for (const Region* region : members_) forget(*region);
    members_.clear();
    MutexLock lock(late_mutex_);
    late_slots_.clear();
  }

  bool contains(Ref object) const { return reinterpret_cast<std::byte*>(object) < tops_.of(object); }
  bool is_unmarked(Ref object) const { return contains(object) && !live.is_live(object); }

  // These pair with each other: whoever sees kFinalizing sees the referents that have been cleared.
  MarkingPhase phase() const { return phase_.load(std::memory_order_acquire); }
  void set_phase(MarkingPhase phase) { phase_.store(phase, std::memory_order_release); }
  const void* phase_address() const { return &phase_; }
  // Whether the marking still takes reports of unmarked objects.
  bool is_listening() const {
    MarkingPhase now = phase();
    if (generation == kYoungGeneration) return now == MarkingPhase::kMarking;
    return now != MarkingPhase::kIdle && now != MarkingPhase::kSweeping;
  }

  // Before `value` is stored in `slot`. While kClearingWeak lasts, an unmarked one can only have been revived. A
  // Reference that gets its referent that way has not been set aside. Thread-safe.
  void note_if_late(const void* slot, Ref value) {
    if (phase() != MarkingPhase::kClearingWeak || !is_unmarked(value)) return;
    MutexLock lock(late_mutex_);
    late_slots_.insert(slot);
  }
  bool is_late_store(const void* slot) {
    MutexLock lock(late_mutex_);
    return late_slots_.contains(slot);
  }

  const Regions& regions;
  LiveMap& live;
  const Generation generation;

 private:
  RegionTable<std::byte*> tops_;
  std::vector<Region*> members_;
  Mutex late_mutex_;
  std::unordered_set<const void*> late_slots_ GUARDED_BY(late_mutex_);
  std::atomic<MarkingPhase> phase_ = MarkingPhase::kIdle;
};

}  // namespace weft
