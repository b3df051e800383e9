// Between JNI's values and the VM's.
#pragma once

#include <cstring>

#include "runtime/jni/entry.h"

namespace weft {

// A primitive of `type` from the low bytes of a register or a jvalue. The other bytes may hold anything.
inline Slot normalize_primitive(uint64_t bits, BasicType type) {
  switch (type) {
    case BasicType::kBoolean: return static_cast<uint8_t>(bits) != 0;
    case BasicType::kByte: return to_slot(static_cast<int8_t>(bits));
    case BasicType::kChar: return to_slot(static_cast<uint16_t>(bits));
    case BasicType::kShort: return to_slot(static_cast<int16_t>(bits));
    default: return bits;
  }
}

inline Slot slot_from_native(uint64_t bits, BasicType type) {
  if (type == BasicType::kReference) return to_slot(from_jni(reinterpret_cast<jobject>(bits)));
  return normalize_primitive(bits, type);
}

inline Slot slot_from_jvalue(const jvalue& value, BasicType type) {
  uint64_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return slot_from_native(bits, type);
}

// T is void, jobject or one of JNI's primitive types.
template <typename T>
T native_from_slot(Thread& self, Slot slot) {
  if constexpr (std::is_same_v<T, jobject>)
    return to_jni(self, from_slot<Ref>(slot));
  else if constexpr (!std::is_void_v<T>)
    return from_slot<T>(slot);
}

}  // namespace weft
