#include "gc/z/barriers.h"

#include "gc/snapshot_barrier.h"
#include "gc/z/layout.h"

namespace weft::z {
namespace {

uint8_t reported_colors() { return load<AccessMode::kPlain>(&colors->reported); }

// Acquires, as whoever healed the slot may have copied the object.
void report_if_wanted(ColoredRef* slot, uint8_t reported) {
  ColoredRef overwritten = load<AccessMode::kAcquireRelease>(slot);
  if (!has_color(overwritten, reported)) return;
  keep_in_snapshot(has_color(overwritten, colors->bad) ? forward(overwritten) : address_of(overwritten));
}

}  // namespace

Ref forward(ColoredRef stale) {
  Layout& heap = *Layout::current;
  return (has_color(stale, kYoungColors) ? heap.young : heap.old).forward(address_of(stale));
}

Ref heal(ColoredRef* slot, ColoredRef stale) {
  Ref object = forward(stale);
  // Pairs with the acquire of each load: publishes the copy.
  std::atomic_ref(*slot).compare_exchange_strong(stale, color(object), std::memory_order_release,
                                                 std::memory_order_relaxed);
  return object;
}

void note_store(ColoredRef* slot, Ref value) {
  Layout& heap = *Layout::current;
  if (uint8_t reported = reported_colors()) {
    if (reported & kReportsAnyStore) heap.old.snapshot.note_if_late(slot, value);
    report_if_wanted(slot, reported);
  }
  if (is_young_at(value) && is_old_at(slot)) RememberedSet::Adder().add(slot);
}

void heal_slots(ColoredRef* slots, size_t count) {
  uint8_t bad = colors->bad;
  for (ColoredRef& slot : std::span(slots, count)) {
    // Relaxed: healing synchronises by itself, and the copy that follows acquires.
    if (ColoredRef reference = load<AccessMode::kPlain>(&slot); has_color(reference, bad)) [[unlikely]]
      heal(&slot, reference);
  }
}

void note_overwrites(ColoredRef* slots, size_t count) {
  uint8_t reported = reported_colors() & (kYoungColors | kOldColors);
  if (reported == 0 || !is_watched(slots)) return;
  for (ColoredRef& slot : std::span(slots, count)) report_if_wanted(&slot, reported);
}

void note_copied(const ColoredRef* slots, size_t count) {
  if (!is_old_at(slots)) return;
  RememberedSet::Adder remembered;
  for (const ColoredRef& slot : std::span(slots, count)) {
    if (has_color(load<AccessMode::kPlain>(&slot), kYoungColors)) remembered.add(&slot);
  }
}

}  // namespace weft::z
