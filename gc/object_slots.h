// Where an object keeps its references.
#pragma once

#include <algorithm>
#include <span>

#include "gc/access.h"
#include "gc/heap.h"

namespace weft {

inline std::byte* bytes_of(Ref object) { return reinterpret_cast<std::byte*>(object); }
inline Ref object_at(std::byte* address) { return reinterpret_cast<Ref>(address); }

template <typename HeapSlot = NarrowRef>
HeapSlot* referent_slot(Ref reference) {
  return address_in<HeapSlot>(reference, special_offsets.referent);
}
template <typename HeapSlot = NarrowRef>
HeapSlot* array_slots(Ref array) {
  return address_in<HeapSlot>(array, array_base_offset(sizeof(HeapSlot)));
}

// Calls `visit(first, end)` for each run of slots, except for the referent of a Reference.
template <typename HeapSlot = NarrowRef, typename Visitor>
[[gnu::always_inline]] inline void for_each_strong_run(Ref object, const Class& klass, Visitor&& visit) {
  auto visit_runs = [&](std::span<const ReferenceRun> runs) __attribute__((always_inline)) {
    for (ReferenceRun run : runs) {
      auto* first = address_in<HeapSlot>(object, run.offset);
      visit(first, first + run.count);
    }
  };
  visit_runs(klass.references);
  if (klass.shape == Shape::kPlain) [[likely]]
    return;
  if (klass.shape == Shape::kReferenceArray) {
    visit(array_slots<HeapSlot>(object), array_slots<HeapSlot>(object) + array_length(object));
  } else if (klass.shape == Shape::kMirror) {
    if (const Class* mirrored = class_of_mirror(object)) visit_runs(mirrored->static_references);
  } else if (is_reference_object(klass)) {
    auto* discovered = address_in<HeapSlot>(object, special_offsets.discovered);
    visit(discovered, discovered + 1);
  }
}

template <typename HeapSlot = NarrowRef, typename Visitor>
[[gnu::always_inline]] inline void for_each_strong_slot(Ref object, const Class& klass, Visitor&& visit) {
  for_each_strong_run<HeapSlot>(object, klass, [&](HeapSlot* slot, HeapSlot* end) __attribute__((always_inline)) {
    for (; slot < end; ++slot) visit(slot);
  });
}

// Includes the referent.
template <typename HeapSlot = NarrowRef, typename Visitor>
[[gnu::always_inline]] inline void for_each_slot(Ref object, const Class& klass, Visitor&& visit) {
  for_each_strong_slot<HeapSlot>(object, klass, visit);
  if (is_reference_object(klass)) visit(referent_slot<HeapSlot>(object));
}

// The slots in [low, high), including the referent. The cost does not depend on an array's length.
template <typename HeapSlot = NarrowRef, typename Visitor>
[[gnu::always_inline]] inline void for_each_slot_within(Ref object, const Class& klass, std::byte* low, std::byte* high,
                                                        Visitor&& visit) {
  auto visit_run = [&](HeapSlot* slot, HeapSlot* end) __attribute__((always_inline)) {
    end = std::min(end, reinterpret_cast<HeapSlot*>(high));
    for (slot = std::max(slot, reinterpret_cast<HeapSlot*>(low)); slot < end; ++slot) visit(slot);
  };
  for_each_strong_run<HeapSlot>(object, klass, visit_run);
  if (is_reference_object(klass)) visit_run(referent_slot<HeapSlot>(object), referent_slot<HeapSlot>(object) + 1);
}

}  // namespace weft
