// The barriers on colored slots; gc/z/colors.h has the protocol. They are for Running threads, and reach no safepoint.
#pragma once

#include "gc/z/colors.h"

namespace weft::z {

// The present address. It copies the object if that is due and nobody has.
Ref forward(ColoredRef stale);
// The same, and stores the good form unless the slot has changed.
Ref heal(ColoredRef* slot, ColoredRef stale);
// Before `value` is stored in a watched slot: reports the overwritten reference to the markings that want it, and
// remembers an old slot that gets a young object.
void note_store(ColoredRef* slot, Ref value);

// A bulk copy heals its source, so that it spreads no bad reference. The other two come before and after it.
void heal_slots(ColoredRef* slots, size_t count);
void note_overwrites(ColoredRef* slots, size_t count);
void note_copied(const ColoredRef* slots, size_t count);

template <AccessMode kMode>
[[gnu::always_inline]] inline Ref load_reference(ColoredRef* slot) {
  ColoredRef reference = load<kMode>(slot);
  if (has_color(reference, colors->bad)) [[unlikely]]
    return heal(slot, reference);
  return address_of(reference);
}

template <AccessMode kMode>
[[gnu::always_inline]] inline void store_reference(ColoredRef* slot, Ref value) {
  if (is_watched(slot)) note_store(slot, value);
  store<kMode>(slot, color(value));
}

// Once healed, a slot stays good until the thread's next safepoint.
inline Ref compare_and_exchange_reference(ColoredRef* slot, Ref expected, Ref desired) {
  load_reference<AccessMode::kAcquireRelease>(slot);
  if (is_watched(slot)) note_store(slot, desired);
  return address_of(compare_and_exchange(slot, color(expected), color(desired)));
}

}  // namespace weft::z
