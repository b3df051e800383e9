// The one door to the heap. Every access names its mode, and references pass the collector's barriers. The caller is
// Running and has checked for null and bounds. Nothing here reaches a safepoint.
#pragma once

#include <cstddef>
#include <type_traits>

#include "gc/card_barrier.h"
#include "gc/encoding.h"
#include "gc/snapshot_barrier.h"
#include "gc/z/barriers.h"
#include "memory_model/access_mode.h"
#include "objects/class.h"

namespace weft {

inline bool is_reference_object(const Class& klass) {
  return klass.shape >= Shape::kSoftReference && klass.shape <= Shape::kPhantomReference;
}

// T is Ref or a primitive's C++ type. With a null `object`, `offset` is the address of a primitive outside the heap.
template <typename T, AccessMode kMode = AccessMode::kPlain>
[[gnu::always_inline]] inline T load_field(Ref object, size_t offset) {
  if constexpr (std::is_same_v<T, Ref>) {
    if (z::colors) return z::load_reference<reference_mode(kMode)>(address_in<ColoredRef>(object, offset));
    return decode(load<reference_mode(kMode)>(address_in<NarrowRef>(object, offset)));
  } else if constexpr (std::is_same_v<T, bool>) {
    return load<kMode>(address_in<uint8_t>(object, offset)) != 0;
  } else {
    return load<kMode>(address_in<T>(object, offset));
  }
}

// Without the snapshot barrier: for the collector, and for clearing a referent.
template <AccessMode kMode = AccessMode::kPlain>
[[gnu::always_inline]] inline void store_reference_unreported(Ref object, size_t offset, Ref value) {
  // The colored-pointer collector only ever stores null so.
  if (z::colors && !value) return store<reference_mode(kMode)>(address_in<ColoredRef>(object, offset), ColoredRef{});
  auto* slot = address_in<NarrowRef>(object, offset);
  store<reference_mode(kMode)>(slot, encode(value));
  dirty_card(slot);
}

template <typename T, AccessMode kMode = AccessMode::kPlain>
[[gnu::always_inline]] inline void store_field(Ref object, size_t offset, std::type_identity_t<T> value) {
  if constexpr (std::is_same_v<T, Ref>) {
    if (z::colors) return z::store_reference<reference_mode(kMode)>(address_in<ColoredRef>(object, offset), value);
    if (is_snapshot_barrier_on()) [[unlikely]]
      note_store(address_in<NarrowRef>(object, offset), value);
    store_reference_unreported<kMode>(object, offset, value);
  } else {
    store<kMode>(address_in<T>(object, offset), value);
  }
}

// Volatile. Returns the value found, which equals `expected` on success.
template <typename T>
T compare_and_exchange_field(Ref object, size_t offset, T expected, T desired) {
  if constexpr (std::is_same_v<T, Ref>) {
    if (z::colors) return z::compare_and_exchange_reference(address_in<ColoredRef>(object, offset), expected, desired);
    auto* slot = address_in<NarrowRef>(object, offset);
    // The first thread to change the slot has read what the snapshot holds there, so a race loses nothing.
    if (is_snapshot_barrier_on()) [[unlikely]]
      note_store(slot, desired);
    Ref found = decode(compare_and_exchange(slot, encode(expected), encode(desired)));
    if (found == expected) dirty_card(slot);
    return found;
  } else {
    return compare_and_exchange(address_in<T>(object, offset), expected, desired);
  }
}

template <typename T>
constexpr size_t element_offset(size_t index) {
  uint32_t size = std::is_same_v<T, Ref> ? reference_bytes : sizeof(T);
  return array_base_offset(size) + index * size;
}

template <typename T>
T load_element(Ref array, size_t index) {
  return load_field<T>(array, element_offset<T>(index));
}

template <typename T>
void store_element(Ref array, size_t index, std::type_identity_t<T> value) {
  store_field<T>(array, element_offset<T>(index), value);
}

// Reference.referent. A caller that only compares it need not keep it alive.
inline Ref load_referent(Ref reference, bool keeps_alive) {
  if (is_snapshot_barrier_on()) [[unlikely]]
    return read_referent_while_marking(reference, keeps_alive);
  return load_field<Ref>(reference, special_offsets.referent);
}

// For Unsafe and JNI, which can name any field. Such a one is read through load_referent.
inline bool is_referent(Ref object, size_t offset) {
  return offset == special_offsets.referent && is_reference_object(*object->klass());
}

// For cold code that learns the type at run time.
Slot load_value(Ref object, size_t offset, BasicType type, bool is_volatile = false);
void store_value(Ref object, size_t offset, BasicType type, Slot value, bool is_volatile = false);

// Bulk operations, the named exceptions to atomic access. Ranges may overlap. They never tear an element that is
// aligned in both ranges. A null object makes its offset an address, as above.
void copy_primitives(Ref source, size_t source_offset, Ref target, size_t target_offset, size_t bytes);
void fill_primitives(Ref target, size_t offset, size_t bytes, uint8_t value);
// Between reference arrays, with no store check.
void copy_references(Ref source, size_t source_index, Ref target, size_t target_index, size_t count);
// Between different arrays. Stops, and is false, at the first element that the target cannot hold.
bool copy_fitting_references(Ref source, size_t source_index, Ref target, size_t target_index, size_t count);
// All but the header, into an object of the same class and size that has been made since the last safepoint.
void copy_object_body(Ref source, Ref target);

inline void read_primitives(Ref source, size_t offset, void* buffer, size_t bytes) {
  copy_primitives(source, offset, nullptr, reinterpret_cast<size_t>(buffer), bytes);
}
inline void write_primitives(Ref target, size_t offset, const void* buffer, size_t bytes) {
  copy_primitives(nullptr, reinterpret_cast<size_t>(buffer), target, offset, bytes);
}

}  // namespace weft
