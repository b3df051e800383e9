#include "gc/concurrent_marking.h"

#include "base/clock.h"
#include "gc/concurrent_unloading.h"
#include "gc/object_slots.h"
#include "gc/snapshot_barrier.h"
#include "gc/thread_state.h"
#include "objects/loader_data.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constexpr int64_t kLongestRemarkNanos = 500'000;
constexpr size_t kReferencesBetweenPolls = 256;

}  // namespace

ConcurrentMarking::ConcurrentMarking(Snapshot& snapshot, ReferenceProcessor& references, const Roots& roots,
                                     int workers, FunctionRef<void(Thread&)> on_poll)
    : snapshot_(snapshot),
      references_(references),
      on_poll_(on_poll),
      team_(workers, marking_),
      permanent_loaders_(unmark_loaders()) {
  snapshot_.set_phase(MarkingPhase::kMarking);
  store<AccessMode::kPlain>(snapshot_barrier_switch(), uint8_t{1});
  for (RootSource* source : roots.sources()) source->begin_marking([&](Ref* root) { team_.first().reach(*root); });
}

void ConcurrentMarking::ThreadScan::operator()(Thread& thread) const {
  if (marking.is_abandoned_) return;
  BarrierLog<NarrowRef>::Buffer found;
  Ref last = nullptr;
  auto report = [&](Ref object) {
    if (object != last && marking.snapshot_.is_unmarked(object))
      barrier_logs().kept_objects.add(found, encode(last = object));
  };
  visit_thread_roots(thread, [&](Ref* root) { report(*root); });
  visit_thread_code(thread, report);
  barrier_logs().kept_objects.hand_in(found);
}

bool ConcurrentMarking::poll(Thread& self) {
  self.poll();
  on_poll_(self);
  return !is_abandoned_;
}

bool ConcurrentMarking::scan_threads(Thread& self) {
  thread_scans_.finish(self);
  for (LoaderData* data : permanent_loaders_) {
    if (!poll(self)) return false;
    team_.first().reach(data);
  }
  return poll(self);
}

// Those that are there now: a program that reports faster than they are taken must not hold this thread for good.
bool ConcurrentMarking::take_reported(FunctionRef<bool()> must_stop) {
  size_t backlog = barrier_logs().kept_objects.backlog();
  for (size_t taken = 0; taken < backlog && !must_stop(); ++taken) {
    for (NarrowRef object : barrier_logs().kept_objects.take()) team_.first().reach(decode(object));
  }
  return backlog > 0;
}

bool ConcurrentMarking::trace(Thread& self) {
  // Waking workers for each slice costs more, the more there are.
  constexpr int64_t kSliceNanos = 200'000;
  for (bool is_drained = false; take_reported([&] { return self.poll_requested(); }) || !is_drained;) {
    int64_t deadline = monotonic_nanos() + kSliceNanos * static_cast<int64_t>(team_.size() * team_.size());
    is_drained = team_.trace_until([&] { return self.poll_requested() || monotonic_nanos() > deadline; });
    if (!poll(self)) return false;
  }
  return true;
}

bool ConcurrentMarking::try_finish(MarkingPhase next) {
  int64_t deadline = monotonic_nanos() + kLongestRemarkNanos;
  auto is_late = [&] { return monotonic_nanos() > deadline; };
  take_reported(is_late);
  if (!team_.trace_until(is_late) || barrier_logs().kept_objects.backlog() > 0) return false;
  snapshot_.set_phase(next);
  return true;
}

bool ConcurrentMarking::sift(Thread& self, Shape shape, std::vector<Ref>& chosen, FunctionRef<bool(Ref, Ref)> choose) {
  size_t count = 0;
  for (DiscoveredReferences* lists : discovered_by(team_)) {
    for (Ref reference : lists->of(shape)) {
      Ref referent = decode(load<AccessMode::kPlain>(referent_slot(reference)));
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
  // A thread that has just read a referent must judge it by the marks as they are now.
  snapshot_.set_phase(MarkingPhase::kFinalizing);
  handshake_all(self, [](Thread&) {});
  if (is_abandoned_) return false;
  for (DiscoveredReferences* lists : discovered_by(team_)) lists->is_open = false;
  return sift(self, Shape::kFinalReference, finalizable_, [&](Ref /*reference*/, Ref referent) {
    team_.first().reach(referent);
    return true;
  });
}

bool ConcurrentMarking::sweep(Thread& self, const RootSources& sources) {
  for (std::span<const Ref> rest = finalizable_; !rest.empty();) {
    std::span<const Ref> some = rest.first(std::min(rest.size(), kReferencesBetweenPolls));
    for (Ref reference : some) ReferenceProcessor::deactivate_final(reference);
    references_.add_pending(some);
    rest = rest.subspan(some.size());
    if (!poll(self)) return false;
  }
  if (!clear_unmarked(self, Shape::kPhantomReference)) return false;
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
