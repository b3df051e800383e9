// References in heap slots are 32 bits, and the encoding is the same at every heap size.
#pragma once

#include "base/sanitizers.h"
#include "objects/object.h"

namespace weft {

enum class NarrowRef : uint32_t { kNull = 0 };

inline constexpr int kReferenceShift = 3;
// AddressSanitizer keeps its shadow where the heap would be.
inline constexpr uintptr_t kEncodingBase = kAddressSanitizer ? 0x2000'0000'0000 : 0;
inline constexpr uintptr_t kEncodingRange = uintptr_t{1} << (32 + kReferenceShift);

inline NarrowRef encode(Ref object) {
  return static_cast<NarrowRef>(reinterpret_cast<uintptr_t>(object) >> kReferenceShift);
}

inline Ref decode(NarrowRef narrow) {
  if (kEncodingBase != 0 && narrow == NarrowRef::kNull) return nullptr;
  return reinterpret_cast<Ref>(kEncodingBase + (static_cast<uintptr_t>(narrow) << kReferenceShift));
}

}  // namespace weft
