#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace weft {

// The primitive values are those of newarray's operand (JVMS 6.5).
enum class BasicType : uint8_t { kBoolean = 4, kChar, kFloat, kDouble, kByte, kShort, kInt, kLong, kReference, kVoid };

// In a heap slot: 4, or 8 for colored references. It is set before the first class is laid out.
inline constinit uint32_t reference_bytes = 4;

constexpr BasicType basic_type_of(char descriptor) {
  switch (descriptor) {
    case 'Z': return BasicType::kBoolean;
    case 'C': return BasicType::kChar;
    case 'F': return BasicType::kFloat;
    case 'D': return BasicType::kDouble;
    case 'B': return BasicType::kByte;
    case 'S': return BasicType::kShort;
    case 'I': return BasicType::kInt;
    case 'J': return BasicType::kLong;
    case 'V': return BasicType::kVoid;
    default: return BasicType::kReference;
  }
}
constexpr char descriptor_letter(BasicType type) { return "ZCFDBSIJLV"[static_cast<int>(type) - 4]; }
// Bytes in a field or an array element.
constexpr uint32_t size_of(BasicType type) {
  constexpr uint8_t kSizes[] = {1, 2, 4, 8, 1, 2, 4, 8, 0, 0};
  return type == BasicType::kReference ? reference_bytes : kSizes[static_cast<int>(type) - 4];
}
constexpr uint32_t slots_of(BasicType type) {
  if (type == BasicType::kVoid) return 0;
  return type == BasicType::kLong || type == BasicType::kDouble ? 2 : 1;
}

// A local, operand, argument or result. A value of up to 32 bits is in the low half, widened to int, and the high half
// is unspecified. A long or double takes two slots: the value, then a filler. A reference is a plain address.
using Slot = uint64_t;

// In C++, Java's boolean, byte, char and short are bool, int8_t, uint16_t and int16_t.
template <typename T>
Slot to_slot(T value) {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>)
    return reinterpret_cast<Slot>(value);
  else if constexpr (sizeof(T) == 8)
    return std::bit_cast<Slot>(value);
  else if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<uint32_t>(value);
  else
    return static_cast<uint32_t>(static_cast<int32_t>(value));
}

template <typename T>
T from_slot(Slot slot) {
  if constexpr (sizeof(T) == 8)
    return std::bit_cast<T>(slot);
  else if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(static_cast<uint32_t>(slot));
  else
    return static_cast<T>(static_cast<uint32_t>(slot));
}

// Of arguments that lie in slots from `cursor` down.
template <typename T>
T next_argument(Slot*& cursor) {
  T value = from_slot<T>(*cursor);
  cursor -= std::is_arithmetic_v<T> && sizeof(T) == 8 ? 2 : 1;
  return value;
}

}  // namespace weft
