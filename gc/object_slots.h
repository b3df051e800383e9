// Where an object keeps its references.
#pragma once

#include <algorithm>
#include <span>

#include "gc/access.h"
#include "gc/heap.h"

namespace weft {

inline std::byte* bytes_of(Ref object) { return reinterpret_cast<std::byte*>(object); }
inline Ref object_at(std::byte* address) { return reinterpret_cast<Ref>(address); }

inline NarrowRef* referent_slot(Ref reference) { return address_in<NarrowRef>(reference, special_offsets.referent); }
inline NarrowRef* array_slots(Ref array) { return address_in<NarrowRef>(array, array_base_offset(sizeof(NarrowRef))); }

// Calls `visit(first, end)` for each run of slots, except for the referent of a Reference.
template <typename Visitor>
[[gnu::always_inline]] inline void for_each_strong_run(Ref object, const Class& klass, Visitor&& visit) {
  auto visit_runs = [&](std::span<const ReferenceRun> runs) __attribute__((always_inline)) {
    for (ReferenceRun run : runs) {
      auto* first = address_in<NarrowRef>(object, run.offset);
      visit(first, first + run.count);
    }
  };
  visit_runs(klass.references);
  if (klass.shape == Shape::kPlain) [[likely]]
    return;
  if (klass.shape == Shape::kReferenceArray) {
    visit(array_slots(object), array_slots(object) + array_length(object));
  } else if (klass.shape == Shape::kMirror) {
    if (const Class* mirrored = class_of_mirror(object)) visit_runs(mirrored->static_references);
  } else if (is_reference_object(klass)) {
    auto* discovered = address_in<NarrowRef>(object, special_offsets.discovered);
    visit(discovered, discovered + 1);
  }
}

template <typename Visitor>
[[gnu::always_inline]] inline void for_each_strong_slot(Ref object, const Class& klass, Visitor&& visit) {
  for_each_strong_run(object, klass, [&](NarrowRef* slot, NarrowRef* end) __attribute__((always_inline)) {
    for (; slot < end; ++slot) visit(slot);
  });
}

// Includes the referent.
template <typename Visitor>
[[gnu::always_inline]] inline void for_each_slot(Ref object, const Class& klass, Visitor&& visit) {
  for_each_strong_slot(object, klass, visit);
  if (is_reference_object(klass)) visit(referent_slot(object));
}

// The slots in [low, high), including the referent. The cost does not depend on an array's length.
template <typename Visitor>
[[gnu::always_inline]] inline void for_each_slot_within(Ref object, const Class& klass, std::byte* low, std::byte* high,
                                                        Visitor&& visit) {
  auto visit_run = [&](NarrowRef* slot, NarrowRef* end) __attribute__((always_inline)) {
    end = std::min(end, reinterpret_cast<NarrowRef*>(high));
    for (slot = std::max(slot, reinterpret_cast<NarrowRef*>(low)); slot < end; ++slot) visit(slot);
  };
  for_each_strong_run(object, klass, visit_run);
  if (is_reference_object(klass)) visit_run(referent_slot(object), referent_slot(object) + 1);
}

}  // namespace weft
