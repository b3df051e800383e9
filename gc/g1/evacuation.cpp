#include "gc/g1/evacuation.h"

#include <algorithm>

#include "base/clock.h"
#include "gc/g1/evacuator.h"
#include "objects/loader_data.h"

namespace weft::g1 {
namespace {

// A humongous object with references is scanned whole at each collection while it is young, so that ends sooner.
constexpr uint8_t kYouthWithReferences = 2;

class Evacuation {
 public:
  Evacuation(Layout& heap, const Roots& roots, const EvacuationPlan& plan)
      : heap_(heap), roots_(roots), context_{heap, plan}, fates_(heap.fates), team_(heap.workers, context_) {}

  EvacuationResult run() {
    int64_t start = monotonic_nanos();
    choose_regions();
    int64_t trace_start = monotonic_nanos();
    trace_roots();
    process_references();
    int64_t trace_end = monotonic_nanos();
    EvacuationResult result = gather_results();
    roots_.sweep_weak([&](Ref object) { return locate(object); }, !is_mixed_);
    free_regions();
    result.prepare_nanos = trace_start - start;
    result.trace_nanos = trace_end - trace_start;
    return result;
  }

 private:
  void choose_regions() {
    const EvacuationPlan& plan = context_.plan;
    for (Region& region : heap_.regions.touched()) {
      if (region.kind == RegionKind::kHumongous) {
        choose_humongous(region);
      } else if (region.kind == RegionKind::kOld ? plan.moves_old : region.kind != RegionKind::kFree) {
        choose_to_empty(region);
      }
    }
    list_slots(heap_.remembered.young_slots);
    for (const Candidate& candidate : plan.old_regions) {
      choose_to_empty(*candidate.region);
      list_slots(candidate.slots);
    }
    if (is_mixed_) {
      std::erase_if(heap_.old_extents,
                    [&](const OldExtent& extent) { return !is_old(fates_.of(extent.region->bottom)); });
    }
    heap_.survivor.restart(plan.survivor_regions);
    if (plan.moves_old) heap_.old.restart(BudgetedSpace::kUnlimited);
  }

  void choose_to_empty(Region& region) {
    Fate fate = region.kind == RegionKind::kOld ? Fate::kPromoted : Fate::kCopied;
    fates_.set(region.bottom, region.is_pinned() ? Fate::kPinned : fate);
    emptied_.push_back(&region);
  }

  void choose_humongous(Region& region) {
    if (region.youth > 0) {
      fates_.set(region.bottom, Fate::kUnreachedHumongous);
      young_humongous_.push_back(&region);
    } else if (context_.plan.moves_old) {
      heap_.cards.fill(region, kDirtyCard);
    }
  }

  void list_slots(std::span<const SlotNote> notes) {
    constexpr size_t kSlotsPerJob = 512;
    for (size_t at = 0; at < notes.size(); at += kSlotsPerJob) {
      listed_slots_.push_back(notes.subspan(at, std::min(kSlotsPerJob, notes.size() - at)));
    }
  }

  void trace_roots() {
    std::vector<LoaderData*> loaders = list_loader_data([&](LoaderData& data) {
      // Relaxed, here and below: it is read and written in pauses, or by a thread that a pause has to stop.
      return !data.is_condemned() && (is_mixed_ || data.may_hold_young.load(std::memory_order_relaxed));
    });
    size_t job_count = roots_.job_count() + loaders.size() + heap_.old_extents.size() + listed_slots_.size();
    team_.trace(job_count, [&](Evacuator& worker, size_t job) {
      if (Thread* thread = roots_.thread_of(job)) return update_thread_roots(worker, *thread);
      if (job < roots_.job_count()) return roots_.visit(job, [&](Ref* root) { update_root(worker, root); });
      job -= roots_.job_count();
      if (job < loaders.size()) return update_loader_roots(worker, *loaders[job]);
      job -= loaders.size();
      if (job < heap_.old_extents.size()) return worker.scan_cards(heap_.old_extents[job]);
      worker.scan_listed(listed_slots_[job - heap_.old_extents.size()]);
    });
    // Native code may hold nothing but the address.
    team_.trace(young_humongous_.size(), [&](Evacuator& worker, size_t job) {
      if (young_humongous_[job]->is_pinned()) worker.evacuate(object_at(young_humongous_[job]->bottom));
    });
  }

  void update_root(Evacuator& worker, Ref* root) {
    if (!is_old(fates_.of(*root))) *root = worker.evacuate(*root);
  }

  void update_thread_roots(Evacuator& worker, Thread& thread) {
    collector_state_of(thread).stack.update_roots(thread,
                                                  {[&](uint32_t region) { return !is_old(fates_.at(region)); },
                                                   [&](Ref object) { return worker.evacuate(object); },
                                                   [&](Ref object) { return fates_.index_of(encode(object)); }});
  }

  void update_loader_roots(Evacuator& worker, LoaderData& data) {
    bool holds_young = false;
    data.visit_roots([&](Ref* root) {
      update_root(worker, root);
      holds_young |= !is_old(fates_.of(*root));
    });
    data.may_hold_young.store(holds_young, std::memory_order_relaxed);
  }

  Ref locate(Ref object) const {
    if (fates_.of(object) <= Fate::kStaysYoung) return object;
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
      total.work.eden += worker->result.work.eden;
      total.work.survivors += worker->result.work.survivors;
      total.work.old += worker->result.work.old;
      total.work.cards += worker->result.work.cards;

      total.ran_out_of_room |= worker->result.ran_out_of_room;
      total.met_pinned_object |= worker->result.met_pinned_object;
      retained_.insert(retained_.end(), worker->retained_regions.begin(), worker->retained_regions.end());
    }
    total.work.cards += heap_.remembered.young_slots.size() * EvacuationWork::kOfSlot;
    heap_.remembered.young_slots.clear();
    for (const Candidate& candidate : context_.plan.old_regions)
      total.work.old_slots += candidate.slots.size() * EvacuationWork::kOfSlot;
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
        for (Region& region : head->run()) heap_.regions.release(region);
        continue;
      }
      age_humongous(*head);
    }
    for (const auto& worker : team_) {
      for (const NarrowRef* slot : worker->candidate_slots) heap_.remembered.remember(slot);
    }
  }

  void age_humongous(Region& head) {
    Ref object = object_at(head.bottom);
    bool has_references = object->klass()->shape != Shape::kPrimitiveArray;
    if (has_references) head.youth = std::min<uint8_t>(head.youth, context_.plan.ends_youth ? 1 : kYouthWithReferences);
    if (--head.youth > 0) return;
    for (Region& region : head.run()) fates_.set(region.bottom, Fate::kOld);
  }

  Layout& heap_;
  const Roots& roots_;
  EvacuationContext context_;
  FateTable& fates_;
  const bool is_mixed_ = context_.plan.moves_old || !context_.plan.old_regions.empty();
  TracerTeam<Evacuator> team_;
  std::vector<std::span<const SlotNote>> listed_slots_;
  std::vector<Region*> emptied_, retained_, young_humongous_;
};

}  // namespace

EvacuationResult evacuate(Layout& heap, const Roots& roots, const EvacuationPlan& plan) {
  EvacuationResult result = Evacuation(heap, roots, plan).run();
  heap.classify_regions();
  return result;
}

}  // namespace weft::g1
