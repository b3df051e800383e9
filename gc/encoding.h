// References in heap slots. They are narrow, 32 bits with the same encoding at every heap size, or else colored; see
// gc/z/colors.h.
#pragma once

#include "base/sanitizers.h"
#include "objects/object.h"

namespace weft {

enum class NarrowRef : uint32_t { kNull = 0 };
enum class ColoredRef : uint64_t { kNull = 0 };

inline constexpr int kReferenceShift = 3;
// AddressSanitizer keeps its shadow where the heap would be.
inline constexpr uintptr_t kEncodingBase = kAddressSanitizer ? 0x2000'0000'0000 : 0;
// From that base, a heap of narrow references lies within the first of these, and any heap within the second.
inline constexpr uintptr_t kEncodingRange = uintptr_t{1} << (32 + kReferenceShift);
inline constexpr uintptr_t kHeapRange = uintptr_t{1} << 43;

inline NarrowRef encode(Ref object) {
  return static_cast<NarrowRef>(reinterpret_cast<uintptr_t>(object) >> kReferenceShift);
}

inline Ref decode(NarrowRef narrow) {
  if (kEncodingBase != 0 && narrow == NarrowRef::kNull) return nullptr;
  return reinterpret_cast<Ref>(kEncodingBase + (static_cast<uintptr_t>(narrow) << kReferenceShift));
}

// From the base. It is zero for null.
inline uintptr_t heap_offset(const void* address) { return reinterpret_cast<uintptr_t>(address) & ~kEncodingBase; }

}  // namespace weft
