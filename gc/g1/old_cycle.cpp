#include "gc/g1/old_cycle.h"

#include "base/flags.h"
#include "gc/concurrent_unloading.h"
#include "gc/g1/marking.h"
#include "gc/verifier.h"

namespace weft::g1 {
namespace {

constexpr size_t kBytesBetweenPolls = 16 * kKiB;
constexpr int64_t kLongestRemarkNanos = 500'000;
constexpr auto kReportThreadRoots = [](Thread& thread) { report_thread_roots(thread); };

}  // namespace

OldCycle::OldCycle(Layout& heap, Policy& policy, const RootSources& sources, Host& host, const Roots& roots,
                   int workers, uint64_t number)
    : heap_(heap),
      policy_(policy),
      sources_(sources),
      host_(host),
      number_(number),
      workers_(workers),
      marking_(
          subject_, [this] { return make_marker(subject_); }, host),
      permanent_loaders_(unmark_loaders()),
      thread_scans_(kReportThreadRoots) {
  heap_.snapshot.set_phase(MarkingPhase::kMarking);
  store<AccessMode::kPlain>(snapshot_barrier_switch, uint8_t{1});
  Marker& seeder = marking_.pool().seeder();
  for (RootSource* source : roots.sources()) {
    source->visit_strong([&](Ref* root) { seeder.reach(*root); });
    source->prepare_barriers([](Ref) { return true; }, false);
    source->raise_barriers();
  }
  // These objects could not be promoted.
  for (const Region& region : heap_.regions.touched()) {
    if (region.kind != RegionKind::kSurvivor) continue;
    for (std::byte* block = region.bottom; block < region.top.load_relaxed(); block = end_of_block(block)) {
      if (!is_filler(object_at(block))) seeder.reach_from(object_at(block));
    }
  }
}

bool OldCycle::run(Thread& self) {
  ConcurrentPhaseLog cycle_log(number_, "Concurrent Mark Cycle", LogTopic::kGc);
  auto phase = [&](std::string_view name, FunctionRef<bool()> step) {
    bool is_complete = [&] {
      ConcurrentPhaseLog log(number_, name);
      return step();
    }();
    if (!is_complete) log_abandoned_cycle(number_);
    return is_complete;
  };
  return phase("Concurrent Mark",
               [&] {
                 return scan_roots(self) && finish_marking(self, PausePurpose::kRemark, MarkingPhase::kClearingWeak);
               }) &&
         phase("Concurrent Process References",
               [&] {
                 return marking_.clear_weak_references(self) &&
                        finish_marking(self, PausePurpose::kCleanup, MarkingPhase::kSweeping) &&
                        marking_.release_finalizable_and_phantom(self) && marking_.sweep(self, sources_);
               }) &&
         phase("Concurrent Rebuild Remembered Sets and Scrub Regions",
               [&] { return choose_candidates(self) && scrub_and_remember(self); }) &&
         phase("Concurrent Cleanup for Next Mark", [&] {
           if (!free_dead_regions(self)) return false;
           unload_classes_concurrently(self, sources_);
           return !marking_.is_abandoned();
         });
}

bool OldCycle::scan_roots(Thread& self) {
  thread_scans_.finish(self);
  for (LoaderData* data : permanent_loaders_) {
    if (!marking_.poll(self)) return false;
    marking_.pool().seeder().reach_roots_of(*data);
  }
  return marking_.poll(self);
}

bool OldCycle::finish_marking(Thread& self, PausePurpose pause, MarkingPhase next) {
  for (bool is_finished = false; !is_finished;) {
    if (!marking_.trace(self, workers_)) return false;
    host_.run_cycle_pause(self, number_, pause, [&](const Roots& roots) {
      is_finished = !marking_.is_abandoned() && marking_.try_finish(next, kLongestRemarkNanos);
      if (!is_finished || !flags.VerifyMarking) return;
      std::string fault =
          find_marking_fault(heap_.regions, roots, [&](Ref object) { return heap_.snapshot.is_unmarked(object); });
      if (!fault.empty()) fatal("the concurrent marking is wrong: " + fault);
    });
  }
  return marking_.poll(self);
}

bool OldCycle::choose_candidates(Thread& self) {
  std::vector<RegionLiveness> partly_live;
  size_t live_total = 0;
  for (size_t i = 0; i < heap_.snapshot.members().size(); ++i) {
    Region& region = *heap_.snapshot.members()[i];
    std::byte* marked_top = heap_.snapshot.top_of(region);
    size_t live = 0;
    if (region.humongous_head) {
      live = heap_.live.is_live(region.humongous_head->bottom) ? heap_.regions.region_size() : 0;
    } else {
      for (std::byte* block = region.bottom; block < marked_top; block += LiveMap::kBlockSize)
        live += heap_.live.live_bytes_of_block(block);
      live += static_cast<size_t>(region.top.load_relaxed() - marked_top);
    }
    live_total += live;
    // Promotion may still be adding to one region; the others are final.
    if (!heap_.old.is_filling(region) && !(region.humongous_head ? *region.humongous_head : region).is_pinned()) {
      if (live == 0)
        dead_regions_.push_back(&region);
      else if (!region.humongous_head)
        partly_live.push_back({&region, live});
    }
    if (!marking_.poll(self)) return false;
  }
  policy_.choose_candidates(partly_live, live_total, dead_regions_.size());
  for (auto [region, live] : partly_live) heap_.remembered.add_candidate(*region, live);
  has_candidates_ = !partly_live.empty();
  // Whatever is stored from now on is reported, and the pass sees what was stored before.
  if (has_candidates_) handshake_all(self, [](Thread&) {});
  return marking_.poll(self);
}

// Passes one live object or one run of dead ones, and returns its end.
[[gnu::always_inline]] inline std::byte* OldCycle::scrub_block(const Region& region, std::byte* block, std::byte* top) {
  if (heap_.snapshot.is_unmarked(object_at(block))) {
    std::byte* end = heap_.live.next_live(block, heap_.snapshot.top_of(region));
    heap_.cards.add_filler(block, end);
    return end;
  }
  if (!has_candidates_)
    return heap_.snapshot.contains(object_at(block)) ? heap_.live.next_dead(block, heap_.snapshot.top_of(region)) : top;
  Ref object = object_at(block);
  if (!is_filler(object)) {
    ++heap_.remembered.candidate_for(region).live_objects;
    for_each_slot(object, *object->klass(), [&](const NarrowRef* slot) { heap_.remembered.remember(slot); });
  }
  return end_of_block(block);
}

bool OldCycle::scrub(Thread& self, const Region& region, std::byte* top) {
  for (std::byte* block = region.bottom; block < top;) {
    for (std::byte* limit = std::min(top, block + kBytesBetweenPolls); block < limit;)
      block = scrub_block(region, block, top);
    if (!marking_.poll(self)) return false;
  }
  return true;
}

bool OldCycle::remember_humongous(Thread& self, const OldExtent& extent) {
  Ref object = object_at(extent.region->humongous_head->bottom);
  if (!has_candidates_ || heap_.snapshot.is_unmarked(object)) return true;
  for (std::byte* from = extent.region->bottom; from < extent.top; from += kBytesBetweenPolls) {
    for_each_slot_within(object, *object->klass(), from, from + kBytesBetweenPolls,
                         [&](const NarrowRef* slot) { heap_.remembered.remember(slot); });
    if (!marking_.poll(self)) return false;
  }
  return true;
}

// A copy of the extents, since pauses add to them. What they promote from now on, they remember themselves.
bool OldCycle::scrub_and_remember(Thread& self) {
  for (const OldExtent& extent : std::vector(heap_.old_extents)) {
    if (!(extent.region->humongous_head ? remember_humongous(self, extent) : scrub(self, *extent.region, extent.top)))
      return false;
  }
  return true;
}

bool OldCycle::free_dead_regions(Thread& self) {
  for (Region* region : dead_regions_) {
    heap_.fates.set(region->bottom, Fate::kStaysYoung);
    heap_.snapshot.forget(*region);
    heap_.regions.release(*region);
  }
  std::erase_if(heap_.old_extents,
                [&](const OldExtent& extent) { return !is_old(heap_.fates.of(extent.region->bottom)); });
  for (size_t i = 0; i < heap_.snapshot.members().size(); ++i) {
    const Region& region = *heap_.snapshot.members()[i];
    heap_.snapshot.forget(region);
    heap_.live.clear(region.bottom, heap_.regions.end_of(region));
    if (!marking_.poll(self)) return false;
  }
  heap_.snapshot.forget_all();
  return true;
}

}  // namespace weft::g1
