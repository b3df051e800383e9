// The parts of the heap that its collections work on, and the count of the memory in use.
//
// The heap has three times the address space that it may fill. So a large object always finds a run of regions, and a
// load barrier, which can neither fail nor wait, always finds room for a copy: it may overdraw the limit until the
// region that it copies from has been freed.
#pragma once

#include <memory>
#include <vector>

#include "gc/heap_sizes.h"
#include "gc/references.h"
#include "gc/snapshot.h"
#include "gc/z/forwarding.h"
#include "gc/z/remembered_set.h"
#include "threads/event_count.h"

namespace weft::z {

inline size_t address_space_for(const HeapSizes& sizes) { return 3 * sizes.max + 64 * sizes.region; }

// A generation's regions are in its snapshot or among its arrivals. A humongous object is listed by its first.
class RegionsOfGeneration {
 public:
  RegionsOfGeneration(const Regions& regions, LiveMap& live, Generation generation)
      : snapshot(regions, live, generation), forwardings(regions) {}

  uint8_t both_colors() const { return snapshot.generation == kYoungGeneration ? kYoungColors : kOldColors; }
  // For an address from before the generation's last relocation began.
  Ref forward(Ref object) const {
    Forwarding* forwarding = forwardings.of(object);
    return forwarding ? forwarding->forward(object) : object;
  }

  // Thread-safe.
  void add_arrival(Region& region);
  // Moves them into the snapshot. Done just before the pause that begins a marking, it leaves that little to do.
  void admit_arrivals();

  Snapshot snapshot;
  RegionTable<Forwarding*> forwardings;
  std::atomic<size_t> region_count = 0;  // Relaxed: for estimates.

 private:
  Mutex mutex_;
  std::vector<Region*> arrivals_ GUARDED_BY(mutex_);
};

// Who asks for memory. Each may have more than the one before.
enum class Claimant { kProgram, kStalledLargeObject, kDeoptimization, kCollector };

class Layout {
  class SuppliedSpace final : public Space {
   public:
    SuppliedSpace(Layout& heap, RegionKind kind, Claimant claimant)
        : Space(heap.regions), heap_(heap), kind_(kind), claimant_(claimant) {}

   private:
    Region* next_region() override;

    Layout& heap_;
    const RegionKind kind_;
    const Claimant claimant_;
  };

  // Maps `colors`.
  struct ColorTables {
    explicit ColorTables(const Regions& regions);
    ~ColorTables();
    size_t bytes;
  };

 public:
  Layout(const HeapSizes& sizes, std::unique_ptr<Regions> reserved);
  ~Layout() { current = nullptr; }
  // The one that the barriers' slow paths use.
  static inline constinit Layout* current = nullptr;

  RegionsOfGeneration& of(Generation generation) { return generation == kYoungGeneration ? young : old; }

  // These are thread-safe, and the counts are relaxed estimates.
  size_t used_bytes() const;
  size_t old_bytes() const { return old.region_count.load(std::memory_order_relaxed) * regions.region_size(); }
  // What the program may still take.
  size_t room() const { return room_for(Claimant::kProgram); }
  size_t program_limit() const { return max_bytes_ - reserve_bytes_; }
  // By the program, ever.
  size_t allocated_bytes() const { return allocated_bytes_.load(std::memory_order_relaxed); }
  // Keeps that much from every claimant of the first kind, or lets go of it.
  void hold_back(ptrdiff_t bytes);
  bool is_holding_back() const { return held_bytes_.load(std::memory_order_relaxed) > 0; }
  // Regions that belong to no generation yet, so that they can be zeroed across safepoints. Null if there is no room.
  Region* take_humongous(size_t bytes, Claimant claimant);
  // By a Running thread, with no safepoint until the region holds its objects.
  void settle(Region& first, Generation generation);
  // A region or a humongous object that nothing refers to, and that has no marks or remembered slots.
  void release(Region& first);

  // Gives back the pages behind the last object, if they matter. The region is not filling.
  void trim(Region& first);

  // In a pause.
  void promote(Region& first);
  void flip_colors(Generation generation);
  // After a change of phase. Only a pause may turn anything on.
  void update_snapshot_barrier();

  const std::unique_ptr<Regions> owned_regions;
  Regions& regions = *owned_regions;
  const ColorTables color_tables{regions};
  // Clear outside the snapshots.
  LiveMap live{regions.memory()};
  RememberedSet remembered{regions.memory()};
  ReferenceProcessor references;
  RegionsOfGeneration young{regions, live, kYoungGeneration}, old{regions, live, kOldGeneration};
  SuppliedSpace eden{*this, RegionKind::kEden, Claimant::kProgram};
  SuppliedSpace reserve{*this, RegionKind::kEden, Claimant::kDeoptimization};
  SuppliedSpace survivor_space{*this, RegionKind::kSurvivor, Claimant::kCollector};
  SuppliedSpace old_space{*this, RegionKind::kOld, Claimant::kCollector};
  // Notified when memory has been freed, when there is new work to share, and when a collection has ended.
  EventCount progress;

 private:
  size_t room_for(Claimant claimant) const;
  Region* take(RegionKind kind, size_t bytes, Claimant claimant);
  void paint(const Region& region, Generation generation);

  const size_t max_bytes_, reserve_bytes_;
  Mutex taking_mutex_;
  std::atomic<size_t> allocated_bytes_ = 0, trimmed_bytes_ = 0;
  std::atomic<ptrdiff_t> held_bytes_ = 0;
  RegionTable<uint32_t> trimmed_{regions};
};

}  // namespace weft::z
