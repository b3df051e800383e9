#include "gc/concurrent_marking.h"

#include <algorithm>

#include "base/clock.h"
#include "gc/concurrent_unloading.h"
#include "gc/object_slots.h"
#include "gc/snapshot_barrier.h"
#include "gc/thread_state.h"
#include "threads/handshake.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constexpr size_t kReferencesBetweenPolls = 256;

}  // namespace

void report_thread_roots(Thread& thread) {
  if (!is_snapshot_barrier_on()) return;
  Ref last = nullptr;
  auto report = [&](Ref object) {
    if (object != last) keep_in_snapshot(last = object);
  };
  visit_thread_roots(thread, [&](Ref* root) { report(*root); });
  visit_thread_code(thread, report);
  hand_in_barrier_buffers(*Thread::current());
}

ConcurrentMarking::ConcurrentMarking(const Marking& marking, MarkerPool::Factory make_marker,
                                     FunctionRef<void(Thread&)> on_poll)
    : snapshot_(marking.snapshot),
      references_(marking.references),
      on_poll_(on_poll),
      pool_(std::move(make_marker), barrier_logs().kept_objects[snapshot_.generation]) {}

bool ConcurrentMarking::poll(Thread& self) {
  self.poll();
  on_poll_(self);
  return !is_abandoned_;
}

bool ConcurrentMarking::trace(Thread& self, int workers) {
  if (is_abandoned_) return false;
  for (pool_.sow(); !pool_.is_drained();) {
    if (workers > 1) pool_.expect_company();
    work_for_a_slice(pool_, workers, [&] { return self.poll_requested(); });
    if (!poll(self)) return false;
  }
  return true;
}

bool ConcurrentMarking::try_finish(MarkingPhase next, int64_t nanos) {
  int64_t deadline = monotonic_nanos() + nanos;
  pool_.work([&] { return monotonic_nanos() > deadline; });
  if (!pool_.is_drained()) return false;
  snapshot_.set_phase(next);
  return true;
}

bool ConcurrentMarking::sift(Thread& self, Shape shape, std::vector<Ref>& chosen, FunctionRef<bool(Ref, Ref)> choose) {
  size_t count = 0;
  for (Marker* marker : pool_.markers()) {
    for (Ref reference : marker->discovered.of(shape)) {
      Ref referent = load_field<Ref>(reference, special_offsets.referent);
      if (snapshot_.is_unmarked(referent) && choose(reference, referent)) chosen.push_back(reference);
      // A full collection would not know that these are owed to the Reference Handler.
      if (++count % kReferencesBetweenPolls != 0) continue;
      if (shape != Shape::kFinalReference) references_.add_pending(std::exchange(chosen, {}));
      if (!poll(self)) return false;
    }
  }
  return true;
}

bool ConcurrentMarking::clear_unmarked(Thread& self, Shape shape) {
  std::vector<Ref> cleared;
  if (!sift(self, shape, cleared, &ReferenceProcessor::clear_referent)) return false;
  references_.add_pending(cleared);
  return true;
}

bool ConcurrentMarking::clear_weak_references(Thread& self) {
  if (!clear_unmarked(self, Shape::kSoftReference) || !clear_unmarked(self, Shape::kWeakReference)) return false;
  snapshot_.set_phase(MarkingPhase::kFinalizing);
  std::vector<Marker*> markers = pool_.markers();
  auto has_final = [](Marker* marker) { return !marker->discovered.of(Shape::kFinalReference).empty(); };
  // A thread that has just read a referent must judge it by the marks as they are now.
  if (snapshot_.is_listening() || std::ranges::any_of(markers, has_final)) handshake_all(self, [](Thread&) {});
  if (is_abandoned_) return false;
  for (Marker* marker : markers) marker->discovered.is_open = false;
  return sift(self, Shape::kFinalReference, finalizable_, [&](Ref /*reference*/, Ref referent) {
    pool_.seeder().reach(referent);
    return true;
  });
}

bool ConcurrentMarking::release_finalizable_and_phantom(Thread& self) {
  for (Marker* marker : pool_.markers()) marker->finish();
  for (std::span<const Ref> rest = finalizable_; !rest.empty();) {
    std::span<const Ref> some = rest.first(std::min(rest.size(), kReferencesBetweenPolls));
    for (Ref reference : some) ReferenceProcessor::deactivate_final(reference);
    references_.add_pending(some);
    rest = rest.subspan(some.size());
    if (!poll(self)) return false;
  }
  return clear_unmarked(self, Shape::kPhantomReference);
}

bool ConcurrentMarking::sweep(Thread& self, const RootSources& sources) {
  condemn_dead_loaders(self);
  for (RootSource* source : sources.list()) source->sweep_dead(self);
  // After the first, nobody holds a dead object that has yet to be judged; after the second, nobody is judging.
  handshake_all(self, [](Thread&) {});
  snapshot_.set_phase(MarkingPhase::kIdle);
  handshake_all(self, [](Thread&) {});
  return !is_abandoned_;
}

void ConcurrentMarking::abandon() {
  is_abandoned_ = true;
  snapshot_.set_phase(MarkingPhase::kIdle);
  for (const Region* region : snapshot_.members())
    snapshot_.live.clear(region->bottom, snapshot_.regions.end_of(*region));
  snapshot_.forget_all();
}

}  // namespace weft
