#include "gc/g1/evacuation.h"

#include <algorithm>

#include "gc/g1/evacuator.h"
#include "objects/loader_data.h"

namespace weft::g1 {
namespace {

// A humongous object with references is scanned whole at each collection while it is young, so that ends sooner.
constexpr uint8_t kYouthWithReferences = 2;

class Evacuation {
 public:
  Evacuation(Layout& heap, const Roots& roots, const EvacuationPlan& plan)
      : heap_(heap), roots_(roots), context_{heap, plan}, fates_(heap), team_(heap.workers, context_) {}

  EvacuationResult run() {
    choose_regions();
    heap_.references.begin_discovery(false);
    trace_roots();
    process_references();
    EvacuationResult result = gather_results();
    roots_.sweep_weak([&](Ref object) { return locate(object); }, !context_.plan.moves_old);
    free_regions();
    return result;
  }

 private:
  // The part of an old region that was in use before the pause.
  struct OldExtent {
    const Region* region;
    std::byte* top;
  };

  void choose_regions() {
    for (Region& region : heap_.regions.touched()) {
      if (region.kind == RegionKind::kHumongous) {
        choose_humongous(region);
      } else if (region.kind == RegionKind::kOld && !context_.plan.moves_old) {
        old_extents_.push_back({&region, region.top.load_relaxed()});
      } else if (region.kind != RegionKind::kFree) {
        Fate fate = region.kind == RegionKind::kOld ? Fate::kPromoted : Fate::kCopied;
        fates_.set(region.bottom, region.is_pinned() ? Fate::kPinned : fate);
        emptied_.push_back(&region);
      }
    }
    heap_.survivor.restart(context_.plan.survivor_regions);
    if (context_.plan.moves_old) heap_.old.restart(heap_.regions.capacity());
  }

  void choose_humongous(Region& region) {
    Region& head = *region.humongous_head;
    if (head.youth > 0) {
      if (&region != &head) return;
      fates_.set(head.bottom, Fate::kUnreachedHumongous);
      young_humongous_.push_back(&head);
    } else if (object_at(head.bottom)->klass()->shape != Shape::kPrimitiveArray) {
      if (context_.plan.moves_old) heap_.cards.fill(region, kDirtyCard);
      old_extents_.push_back({&region, region.top.load_relaxed()});
    }
  }

  void trace_roots() {
    std::vector<LoaderData*> loaders = list_loader_data([&](LoaderData& data) {
      // Relaxed, here and below: it is read and written in pauses, or by a thread that a pause has to stop.
      return context_.plan.moves_old || data.may_hold_young.load(std::memory_order_relaxed);
    });
    team_.trace(roots_.job_count() + loaders.size() + old_extents_.size(), [&](Evacuator& worker, size_t job) {
      if (job < roots_.job_count()) return roots_.visit(job, [&](Ref* root) { update_root(worker, root); });
      job -= roots_.job_count();
      if (job < loaders.size()) return update_loader_roots(worker, *loaders[job]);
      job -= loaders.size();
      worker.scan_cards(*old_extents_[job].region, old_extents_[job].top);
    });
    // Code has its constants updated as weak roots.
    team_.trace(roots_.job_count(), [&](Evacuator& worker, size_t job) {
      roots_.visit_code(job, [&](Ref object) { worker.evacuate(object); });
    });
    // Native code may hold nothing but the address.
    team_.trace(young_humongous_.size(), [&](Evacuator& worker, size_t job) {
      if (young_humongous_[job]->is_pinned()) worker.evacuate(object_at(young_humongous_[job]->bottom));
    });
  }

  void update_root(Evacuator& worker, Ref* root) {
    if (fates_.of(*root) != Fate::kOld) *root = worker.evacuate(*root);
  }

  void update_loader_roots(Evacuator& worker, LoaderData& data) {
    bool holds_young = false;
    data.visit_roots([&](Ref* root) {
      update_root(worker, root);
      holds_young |= fates_.of(*root) != Fate::kOld;
    });
    data.may_hold_young.store(holds_young, std::memory_order_relaxed);
  }

  Ref locate(Ref object) const {
    Fate fate = fates_.of(object);
    if (fate == Fate::kOld || fate == Fate::kStaysYoung) return object;
    Header header = Header::of(object);
    return header.is_claimed() ? header.location(object) : nullptr;
  }

  void process_references() {
    std::vector<DiscoveredReferences*> discovered;
    for (const auto& worker : team_) discovered.push_back(&worker->discovered);
    heap_.references.process(
        discovered, [&](Ref object) { return locate(object); },
        [&](std::span<const Ref> finalizable) {
          team_.trace(finalizable.size(),
                      [&](Evacuator& worker, size_t job) { worker.queue_slot(referent_slot(finalizable[job])); });
        });
  }

  EvacuationResult gather_results() {
    EvacuationResult total;
    for (const auto& worker : team_) {
      worker->close_buffers();
      for (uint32_t age = 0; age <= kMaxAge; ++age) {
        total.kept_young[age] += worker->result.kept_young[age];
        total.promoted[age] += worker->result.promoted[age];
      }
      total.ran_out_of_room |= worker->result.ran_out_of_room;
      total.met_pinned_object |= worker->result.met_pinned_object;
      retained_.insert(retained_.end(), worker->retained_regions.begin(), worker->retained_regions.end());
    }
    std::sort(retained_.begin(), retained_.end());
    retained_.erase(std::unique(retained_.begin(), retained_.end()), retained_.end());
    for (Region* region : retained_) heap_.regions.reassign(*region, RegionKind::kSurvivor, region->top.load_relaxed());
    return total;
  }

  // All but the objects left in place have moved or died, and their slots are out of date.
  static void scrub(const Region& region) {
    std::byte* gap = region.bottom;
    std::byte* top = region.top.load_relaxed();
    for (std::byte* block = gap; block < top;) {
      std::byte* end = end_of_block(block);
      if (Header header = Header::of(object_at(block)); header.is_left_in_place()) {
        header.unclaimed().write(object_at(block));
        make_filler(std::exchange(gap, end), block);
      }
      block = end;
    }
    make_filler(gap, top);
  }

  void free_regions() {
    share_jobs(heap_.workers, retained_.size(), [&](size_t job) { scrub(*retained_[job]); });
    for (Region* region : emptied_) {
      if (!std::binary_search(retained_.begin(), retained_.end(), region)) heap_.regions.release(*region);
    }
    for (Region* head : young_humongous_) {
      if (fates_.of(head->bottom) == Fate::kUnreachedHumongous) {
        for (Region& region : heap_.regions.run_of(*head)) heap_.regions.release(region);
        continue;
      }
      if (object_at(head->bottom)->klass()->shape != Shape::kPrimitiveArray) {
        head->youth = std::min(head->youth, kYouthWithReferences);
      }
      --head->youth;
    }
    for (const Region& region : heap_.regions.touched()) fates_.set(region.bottom, Fate::kOld);
  }

  Layout& heap_;
  const Roots& roots_;
  EvacuationContext context_;
  FateTable fates_;
  TracerTeam<Evacuator> team_;
  std::vector<OldExtent> old_extents_;
  std::vector<Region*> emptied_, retained_, young_humongous_;
};

}  // namespace

EvacuationResult evacuate(Layout& heap, const Roots& roots, const EvacuationPlan& plan) {
  return Evacuation(heap, roots, plan).run();
}

}  // namespace weft::g1
