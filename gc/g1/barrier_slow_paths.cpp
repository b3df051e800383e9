#include "gc/g1/layout.h"
#include "gc/snapshot_barrier.h"
#include "gc/store_filter.h"
#include "gc/thread_state.h"

namespace weft {
namespace {

[[gnu::noinline]] void report_stored_slot(const g1::Layout& heap, const NarrowRef* slot) {
  barrier_logs().stored_slots.add(collector_state_of(*Thread::current()).stored_slots, heap.remembered.note_for(slot));
}

}  // namespace

std::optional<StoreFilter> store_filter() {
  static_assert(static_cast<int>(MarkingPhase::kIdle) == 0);
  const g1::Layout* heap = g1::Layout::current;
  if (!heap) return std::nullopt;
  return StoreFilter{heap->fates.entries(), heap->regions.shift(), static_cast<uint8_t>(g1::Fate::kStaysYoung),
                     static_cast<uint8_t>(g1::Fate::kCandidate), heap->snapshot.phase_address()};
}

void note_store(NarrowRef* slot, Ref value) {
  g1::Layout& heap = *g1::Layout::current;
  if (heap.snapshot.is_listening()) {
    heap.snapshot.note_if_late(slot, value);
    if (Ref overwritten = decode(load<AccessMode::kPlain>(slot)); heap.snapshot.is_unmarked(overwritten))
      keep_in_snapshot(overwritten);
  } else if (heap.remembered.needs_note(slot, encode(value))) {
    report_stored_slot(heap, slot);
  }
}

void note_overwrites(const NarrowRef* slots, size_t count) {
  const Snapshot& snapshot = g1::Layout::current->snapshot;
  if (!snapshot.is_listening() || !is_old(g1::Layout::current->fates.of(slots))) return;
  for (const NarrowRef& slot : std::span(slots, count)) {
    if (Ref overwritten = decode(load<AccessMode::kPlain>(&slot)); snapshot.is_unmarked(overwritten))
      keep_in_snapshot(overwritten);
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
