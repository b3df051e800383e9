#include "gc/g1/layout.h"
#include "gc/snapshot_barrier.h"
#include "gc/store_filter.h"
#include "gc/thread_state.h"

namespace weft {
namespace {

[[gnu::noinline]] void report_kept_object(Ref object) {
  barrier_logs().kept_objects.add(collector_state_of(*Thread::current()).kept_objects, encode(object));
}

[[gnu::noinline]] void report_stored_slot(const g1::Layout& heap, const NarrowRef* slot) {
  barrier_logs().stored_slots.add(collector_state_of(*Thread::current()).stored_slots, heap.remembered.note_for(slot));
}

bool is_tracing(MarkingPhase phase) { return phase != MarkingPhase::kIdle && phase != MarkingPhase::kSweeping; }

}  // namespace

void keep_in_snapshot(Ref object) {
  const Snapshot& snapshot = g1::Layout::current->snapshot;
  if (is_tracing(snapshot.phase()) && snapshot.is_unmarked(object)) report_kept_object(object);
}

Ref read_referent_while_marking(Ref reference, bool keeps_alive) {
  Snapshot& snapshot = g1::Layout::current->snapshot;
  bool is_clearing = snapshot.phase() == MarkingPhase::kClearingWeak;
  Ref referent = decode(load<AccessMode::kAcquireRelease>(referent_slot(reference)));
  // The marker has set such a Reference aside, and is about to clear it.
  if (is_clearing && reference->klass()->shape <= Shape::kWeakReference && snapshot.is_unmarked(referent) &&
      snapshot.contains(reference) && !snapshot.is_unmarked(reference) &&
      !snapshot.is_late_store(referent_slot(reference))) {
    return nullptr;
  }
  if (keeps_alive) keep_in_snapshot(referent);
  return referent;
}

bool has_died_in_snapshot(Ref object) {
  const Snapshot& snapshot = g1::Layout::current->snapshot;
  return snapshot.phase() == MarkingPhase::kSweeping && snapshot.is_unmarked(object);
}

std::optional<StoreFilter> store_filter() {
  static_assert(static_cast<int>(MarkingPhase::kIdle) == 0);
  const g1::Layout* heap = g1::Layout::current;
  if (!heap) return std::nullopt;
  return StoreFilter{heap->fates.entries(), heap->regions.shift(), static_cast<uint8_t>(g1::Fate::kStaysYoung),
                     static_cast<uint8_t>(g1::Fate::kCandidate), heap->snapshot.phase_address()};
}

void note_store(NarrowRef* slot, Ref value) {
  g1::Layout& heap = *g1::Layout::current;
  if (MarkingPhase phase = heap.snapshot.phase(); is_tracing(phase)) {
    if (phase == MarkingPhase::kClearingWeak && heap.snapshot.is_unmarked(value)) heap.snapshot.note_late_store(slot);
    if (Ref overwritten = decode(load<AccessMode::kPlain>(slot)); heap.snapshot.is_unmarked(overwritten))
      report_kept_object(overwritten);
  } else if (heap.remembered.needs_note(slot, encode(value))) {
    report_stored_slot(heap, slot);
  }
}

void note_overwrites(const NarrowRef* slots, size_t count) {
  const Snapshot& snapshot = g1::Layout::current->snapshot;
  if (!is_tracing(snapshot.phase()) || !is_old(g1::Layout::current->fates.of(slots))) return;
  for (const NarrowRef& slot : std::span(slots, count)) {
    if (Ref overwritten = decode(load<AccessMode::kPlain>(&slot)); snapshot.is_unmarked(overwritten))
      report_kept_object(overwritten);
  }
}

void note_copied(NarrowRef* slots, size_t count) {
  const g1::Layout& heap = *g1::Layout::current;
  if (count == 0 || heap.snapshot.phase() != MarkingPhase::kIdle || !is_old(heap.fates.of(slots))) return;
  for (const NarrowRef& slot : std::span(slots, count)) {
    if (heap.remembered.needs_note(&slot, load<AccessMode::kPlain>(&slot))) report_stored_slot(heap, &slot);
  }
}

}  // namespace weft
