// CompiledCode::metadata, a sequence of unsigned LEB128 numbers.
//
//   references   a count, then that many frame positions
//   scopes       a count; for each scope, innermost first, its Method* and bci; a count of eliminated objects, and
//                their numbers; then for each object and scope is_in_call, the numbers of locals and of all values,
//                those values, and the locked object
//   a value      (payload << kValueKindBits) | ValueKind, and after kBits one more number
#pragma once

#include <cstdint>
#include <vector>

namespace weft {

// Frame positions number the slots of a frame upwards: the saved registers (general, then floating), the return slot,
// the slot for the original return address, and the spill slots.
inline constexpr uint32_t kReturnPosition = 32;
inline constexpr uint32_t kOriginalReturnPosition = kReturnPosition + 1;
inline constexpr uint32_t kFirstSpillPosition = kReturnPosition + 2;
inline constexpr uint32_t kCallResultPosition = 0;

enum class ValueKind : uint8_t {
  kZero,
  kInFrame,  // The payload is a frame position.
  kObject,   // The payload is an index in CompiledCode::constants.
  kBits,
  kEliminated,  // The payload is the object's number.
};
inline constexpr int kValueKindBits = 3;

inline void write_number(std::vector<uint8_t>& bytes, uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes.push_back(static_cast<uint8_t>(number | 0x80));
  bytes.push_back(static_cast<uint8_t>(number));
}

inline uint64_t read_number(const uint8_t*& cursor) {
  uint64_t number = 0;
  for (int shift = 0;; shift += 7) {
    uint8_t byte = *cursor++;
    number |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return number;
  }
}

}  // namespace weft
