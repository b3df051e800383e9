// The object header. Fields and elements are reached only through gc/access.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "memory_model/shared.h"
#include "objects/basic_type.h"

namespace weft {

struct Class;

// Classes lie below 2 GiB on this alignment, so a class's address is its index with room for the collector's bits.
inline constexpr uint32_t kClassAlignment = 256;
inline constexpr uint32_t kClassMask = ~(kClassAlignment - 1);
inline constexpr size_t kObjectAlignment = 8;

struct alignas(kObjectAlignment) Object {
  // The class's address. The low eight bits belong to the collector and are zero in a new object.
  Shared<uint32_t> class_word;
  // See sync/lock_word.h. Zero is unlocked and not hashed.
  Shared<uint32_t> lock_word;

  // Relaxed: the reference that led here was acquired.
  Class* klass() const { return reinterpret_cast<Class*>(uintptr_t{class_word.load_relaxed() & kClassMask}); }
};

// A plain address, good until the thread's next safepoint. Keep it longer in a Rooted (threads/handles.h).
using Ref = Object*;

inline constexpr uint32_t kArrayLengthOffset = sizeof(Object);
inline constexpr int32_t kMaxArrayLength = INT32_MAX - 2;

constexpr uint32_t array_base_offset(uint32_t element_size) { return element_size == 8 ? 16 : 12; }

template <typename T>
T* address_in(Ref object, size_t offset) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(object) + offset);
}

inline int32_t array_length(Ref array) {
  return address_in<Shared<int32_t>>(array, kArrayLengthOffset)->load_relaxed();
}

}  // namespace weft
