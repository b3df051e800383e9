// The one door to the heap. Every access names its mode, and references pass the collector's barriers. The caller is
// Running and has checked for null and bounds. Nothing here reaches a safepoint.
#pragma once

#include <cstddef>
#include <type_traits>

#include "gc/card_barrier.h"
#include "gc/encoding.h"
#include "memory_model/access_mode.h"

namespace weft {

// T is Ref or a primitive's C++ type. With a null `object`, `offset` is the address of a primitive outside the heap.
template <typename T, AccessMode kMode = AccessMode::kPlain>
[[gnu::always_inline]] inline T load_field(Ref object, size_t offset) {
  if constexpr (std::is_same_v<T, Ref>) {
    return decode(load<reference_mode(kMode)>(address_in<NarrowRef>(object, offset)));
  } else if constexpr (std::is_same_v<T, bool>) {
    return load<kMode>(address_in<uint8_t>(object, offset)) != 0;
  } else {
    return load<kMode>(address_in<T>(object, offset));
  }
}

template <typename T, AccessMode kMode = AccessMode::kPlain>
[[gnu::always_inline]] inline void store_field(Ref object, size_t offset, std::type_identity_t<T> value) {
  if constexpr (std::is_same_v<T, Ref>) {
    auto* slot = address_in<NarrowRef>(object, offset);
    store<reference_mode(kMode)>(slot, encode(value));
    dirty_card(slot);
  } else {
    store<kMode>(address_in<T>(object, offset), value);
  }
}

// Volatile. Returns the value found, which equals `expected` on success.
template <typename T>
T compare_and_exchange_field(Ref object, size_t offset, T expected, T desired) {
  if constexpr (std::is_same_v<T, Ref>) {
    auto* slot = address_in<NarrowRef>(object, offset);
    Ref found = decode(compare_and_exchange(slot, encode(expected), encode(desired)));
    if (found == expected) dirty_card(slot);
    return found;
  } else {
    return compare_and_exchange(address_in<T>(object, offset), expected, desired);
  }
}

template <typename T>
constexpr size_t element_offset(size_t index) {
  constexpr uint32_t kSize = std::is_same_v<T, Ref> ? kReferenceBytes : sizeof(T);
  return array_base_offset(kSize) + index * kSize;
}

template <typename T>
T load_element(Ref array, size_t index) {
  return load_field<T>(array, element_offset<T>(index));
}

template <typename T>
void store_element(Ref array, size_t index, std::type_identity_t<T> value) {
  store_field<T>(array, element_offset<T>(index), value);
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
// All but the header, into a new object of the same class and size.
void copy_object_body(Ref source, Ref target);

inline void read_primitives(Ref source, size_t offset, void* buffer, size_t bytes) {
  copy_primitives(source, offset, nullptr, reinterpret_cast<size_t>(buffer), bytes);
}
inline void write_primitives(Ref target, size_t offset, const void* buffer, size_t bytes) {
  copy_primitives(nullptr, reinterpret_cast<size_t>(buffer), target, offset, bytes);
}

}  // namespace weft
