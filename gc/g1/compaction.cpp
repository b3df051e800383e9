#include "gc/g1/compaction.h"

#include <algorithm>
#include <cstring>

#include "gc/g1/marking.h"
#include "gc/parallel.h"
#include "objects/loader_data.h"

namespace weft::g1 {
namespace {

// A region this full is not worth moving.
constexpr size_t kDensePercent = 95;

// Where a region's objects go. Offsets count only live bytes.
struct RegionMove {
  enum class Action : uint8_t { kNone, kSlide, kStay, kHumongousStays, kHumongousSlides };

  bool is_fixed() const { return action == Action::kStay || action == Action::kHumongousStays; }
  bool slides() const { return action == Action::kSlide || action == Action::kHumongousSlides; }
  std::byte* target_of(size_t offset) const { return offset < split ? first + offset : second + (offset - split); }

  Action action = Action::kNone;
  // No object may cross regions, so those from `split` on go to `second`.
  size_t live_bytes = 0, split = SIZE_MAX;
  std::byte* first = nullptr;
  std::byte* second = nullptr;
  std::atomic<bool> is_vacated = false;

  // What the region itself becomes; free if it has no top.
  std::byte* new_top = nullptr;
  Region* new_humongous_head = nullptr;
};
using Action = RegionMove::Action;

class Compaction {
 public:
  Compaction(Layout& heap, Effort effort)
      : heap_(heap),
        regions_(heap.regions),
        live_(heap.live),
        effort_(effort),
        used_(regions_.touched()),
        moves_(used_.size()),
        block_offsets_(regions_.memory()) {}

  void run(const Roots& roots) {
    for_each_region([&](Region& region) { measure(region); });
    for (Region& region : used_) choose_target(region);
    for (Region& region : used_) {
      if (move_of(region).new_top && region.kind == RegionKind::kFree) {
        regions_.reassign(region, RegionKind::kOld, region.bottom);
      }
    }
    update_roots(roots);
    for_each_region([&](Region& region) { update_and_move(region); });
    for (Region& region : used_) install_new_state(region);
    roots.sweep_weak([&](Ref object) { return live_.is_live(object) ? new_address(object) : nullptr; }, false);
    for_each_region([&](Region& region) {
      if (move_of(region).live_bytes > 0) live_.clear(region.bottom, regions_.end_of(region));
      if (region.kind != RegionKind::kFree) heap_.cards.fill(region, kCleanCard);
    });
  }

 private:
  void for_each_region(FunctionRef<void(Region&)> visit) {
    share_jobs(heap_.workers, used_.size(), [&](size_t job) { visit(used_[job]); });
  }
  RegionMove& move_of(const Region& region) { return moves_[static_cast<size_t>(&region - used_.data())]; }

  void measure(Region& region) {
    RegionMove& move = move_of(region);
    if (const Region* head = region.humongous_head) {
      if (!live_.is_live(head->bottom)) return;
      move.action =
          effort_ == Effort::kUtmost && !head->is_pinned() ? Action::kHumongousSlides : Action::kHumongousStays;
      move.live_bytes = static_cast<size_t>(region.top.load_relaxed() - region.bottom);
      return;
    }
    for (std::byte *block = region.bottom, *top = region.top.load_relaxed(); block < top;
         block += LiveMap::kBlockSize) {
      if (size_t bytes = live_.live_bytes_of_block(block)) {
        *block_offsets_.entry(block) = static_cast<uint32_t>(move.live_bytes);
        move.live_bytes += bytes;
      }
    }
    if (move.live_bytes == 0) return;
    bool is_dense = effort_ == Effort::kUsual && move.live_bytes * 100 >= regions_.region_size() * kDensePercent;
    move.action = is_dense || region.is_pinned() ? Action::kStay : Action::kSlide;
  }

  void choose_target(Region& region) {
    RegionMove& move = move_of(region);
    if (move.is_fixed()) {
      move.new_top = region.top.load_relaxed();
      move.new_humongous_head = region.humongous_head;
    } else if (move.action == Action::kSlide) {
      choose_slide_target(region, move);
    } else if (move.action == Action::kHumongousSlides && region.is_humongous_head()) {
      std::byte* end = end_of_block(region.bottom);
      std::span<Region> targets = next_targets(region.run().size());
      move.first = targets[0].bottom;
      for (Region& target : targets) {
        move_of(target).new_top = std::min(regions_.end_of(target), move.first + (end - region.bottom));
        move_of(target).new_humongous_head = targets.data();
      }
    }
  }

  void choose_slide_target(Region& region, RegionMove& move) {
    size_t room = filling_ ? static_cast<size_t>(regions_.end_of(*filling_) - move_of(*filling_).new_top) : 0;
    size_t fitting = room >= move.live_bytes ? move.live_bytes : live_bytes_fitting(region, room);
    if (fitting > 0) {
      move.first = move_of(*filling_).new_top;
      move_of(*filling_).new_top += fitting;
    }
    if (fitting == move.live_bytes) return;
    filling_ = next_targets(1).data();
    move.split = fitting;
    move.second = filling_->bottom;
    move_of(*filling_).new_top = filling_->bottom + (move.live_bytes - fitting);
  }

  // The lowest run that is neither fixed nor a target yet. It is never above the region being placed, as each region
  // opens at most one target.
  std::span<Region> next_targets(size_t count) {
    for (size_t length = 0; length < count;) length = moves_[next_target_++].is_fixed() ? 0 : length + 1;
    return used_.subspan(next_target_ - count, count);
  }

  // The most whole objects that fit in `room`, which is less than all. Only the run that overflows is parsed.
  size_t live_bytes_fitting(const Region& region, size_t room) const {
    std::byte* top = region.top.load_relaxed();
    size_t fitting = 0;
    for (std::byte* start = live_.next_live(region.bottom, top);;) {
      std::byte* end = live_.next_dead(start, top);
      if (fitting + static_cast<size_t>(end - start) > room) {
        std::byte* limit = start + (room - fitting);
        std::byte* cut = start;
        for (std::byte* next; (next = end_of_block(cut)) <= limit;) cut = next;
        return fitting + static_cast<size_t>(cut - start);
      }
      fitting += static_cast<size_t>(end - start);
      start = live_.next_live(end, top);
    }
  }

  [[gnu::always_inline]] Ref new_address(Ref object) const {
    const RegionMove& move = moves_[regions_.index_of(object)];
    if (!move.slides()) return object;
    return object_at(move.target_of(*block_offsets_.entry(object) + live_.live_bytes_before_in_block(object)));
  }

  auto slot_updater() const {
    return [this](NarrowRef* slot) __attribute__((always_inline)) {
      if (*slot != NarrowRef::kNull) *slot = encode(new_address(decode(*slot)));
    };
  }

  void update_roots(const Roots& roots) {
    auto update = [&](Ref* root) {
      if (*root) *root = new_address(*root);
    };
    std::vector<LoaderData*> loaders = list_loader_data([](LoaderData& data) { return data.is_live(); });
    share_jobs(heap_.workers, roots.job_count() + loaders.size(), [&](size_t job) {
      if (job < roots.job_count()) return roots.visit(job, update);
      LoaderData& data = *loaders[job - roots.job_count()];
      data.visit_roots(update);
      // Relaxed: the pause orders it.
      data.may_hold_young.store(false, std::memory_order_relaxed);
    });
  }

  template <typename Visitor>
  void for_each_live_run(const Region& region, Visitor visit) const {
    std::byte* top = region.top.load_relaxed();
    for (std::byte* start = live_.next_live(region.bottom, top); start < top;) {
      std::byte* end = live_.next_dead(start, top);
      visit(start, end);
      start = live_.next_live(end, top);
    }
  }

  // Updates the slots of the objects in [start, end), which are to lie at `target_of(their offset from start)`.
  template <typename TargetOf>
  void update_objects(std::byte* start, std::byte* end, TargetOf target_of) {
    for (std::byte* at = start; at < end;) {
      const Class& klass = *object_at(at)->klass();
      size_t size = object_size(object_at(at), klass);
      for_each_slot(object_at(at), klass, slot_updater());
      std::byte* target = target_of(static_cast<size_t>(at - start));
      heap_.cards.record_block(target, target + size);
      at += size;
    }
  }

  void update_and_move(Region& region) {
    RegionMove& move = move_of(region);
    switch (move.action) {
      case Action::kNone: break;
      case Action::kSlide: slide(region, move); break;
      case Action::kStay: keep_in_place(region); break;
      case Action::kHumongousStays: {
        Ref object = object_at(region.humongous_head->bottom);
        for_each_slot_within(object, *object->klass(), region.bottom, region.top.load_relaxed(), slot_updater());
        break;
      }
      case Action::kHumongousSlides:
        if (region.is_humongous_head()) slide_humongous(region, move);
        return;
    }
    announce_vacated(region);
  }

  void keep_in_place(const Region& region) {
    std::byte* gap = region.bottom;
    for_each_live_run(region, [&](std::byte* start, std::byte* end) {
      heap_.cards.add_filler(std::exchange(gap, end), start);
      update_objects(start, end, [&](size_t offset) { return start + offset; });
    });
    heap_.cards.add_filler(gap, region.top.load_relaxed());
  }

  void slide(const Region& region, const RegionMove& move) {
    size_t done = 0;
    for_each_live_run(region, [&](std::byte* start, std::byte* end) {
      update_objects(start, end, [&](size_t offset) { return move.target_of(done + offset); });
      done += static_cast<size_t>(end - start);
    });
    for (std::byte* target : {move.first, move.second}) {
      if (target) await_vacated(regions_.containing(target), region);
    }
    done = 0;
    for_each_live_run(region, [&](std::byte* start, std::byte* end) {
      while (start < end) {
        size_t size = std::min(static_cast<size_t>(end - start), done < move.split ? move.split - done : SIZE_MAX);
        if (move.target_of(done) != start) std::memmove(move.target_of(done), start, size);
        start += size;
        done += size;
      }
    });
  }

  void slide_humongous(Region& head, const RegionMove& move) {
    Ref object = object_at(head.bottom);
    std::span<Region> run = head.run();
    for_each_slot(object, *object->klass(), slot_updater());
    for (Region& target : std::span(&regions_.containing(move.first), run.size())) await_vacated(target, head);
    if (move.first != head.bottom) std::memmove(move.first, head.bottom, object_size(object, *object->klass()));
    for (Region& region : run) announce_vacated(region);
  }

  // Pairs with the acquire below: the region's old contents have been read before they are overwritten.
  void announce_vacated(const Region& region) { move_of(region).is_vacated.store(true, std::memory_order_release); }
  void await_vacated(const Region& target, const Region& source) {
    if (&target >= &source) return;
    for (IdleBackoff backoff; !move_of(target).is_vacated.load(std::memory_order_acquire);) backoff.wait();
  }

  void install_new_state(Region& region) {
    const RegionMove& move = move_of(region);
    if (!move.new_top) return regions_.release(region);
    regions_.reassign(region, move.new_humongous_head ? RegionKind::kHumongous : RegionKind::kOld, move.new_top,
                      move.new_humongous_head);
  }

  Layout& heap_;
  Regions& regions_;
  LiveMap& live_;
  const Effort effort_;
  const std::span<Region> used_;
  std::vector<RegionMove> moves_;
  // The live bytes of its region before each block of the live map.
  SideTable<uint32_t, LiveMap::kBlockShift> block_offsets_;
  Region* filling_ = nullptr;
  size_t next_target_ = 0;
};

}  // namespace

void compact(Layout& heap, const Roots& roots, Effort effort) {
  heap.snapshot.take([](const Region&) { return true; });
  mark_heap({heap.snapshot, heap.references, effort == Effort::kUtmost}, roots, heap.workers);
  heap.snapshot.forget_all();
  Compaction(heap, effort).run(roots);
  heap.old.restart(BudgetedSpace::kUnlimited);
  heap.remembered.young_slots.clear();
  heap.classify_regions();
  forget_thread_states();
  roots.unload_classes();
}

}  // namespace weft::g1
