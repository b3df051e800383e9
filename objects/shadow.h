// Where the race detector keeps what it knows of an object: in the object, so that it moves and dies with it. No
// collector sees these words as anything but primitives. Without -XX:+DetectRaces there are none.
//
//   instance   header, the object's own word, and after each class's fields the words of those fields
//   array      header, elements, the object's own word, and two words for each element or group of narrow ones
//
// A checked variable has two words, and a volatile field one. The object's own word serves its monitor, and any other
// field that Unsafe synchronises on. memory_model/stamp.h says what the words hold.
#pragma once

#include "base/units.h"
#include "objects/class.h"

namespace weft {

inline constexpr uint32_t kShadowWordBytes = 8, kCheckedShadowBytes = 2 * kShadowWordBytes;
inline constexpr uint32_t kOwnWordOffset = sizeof(Object);
// A java.lang.Thread has one more, for what the thread knows while it does not run.
inline constexpr uint32_t kThreadWordOffset = kOwnWordOffset + kShadowWordBytes;
// Set in an entry of Class::shadow_offsets if the field is checked.
inline constexpr uint32_t kCheckedShadow = 1;

// Elements of one or two bytes share their words in eights.
constexpr uint32_t shadow_group_shift(uint32_t element_shift) { return element_shift < 2 ? 3 : 0; }

inline size_t end_of_elements(const Class& array_class, size_t length) {
  return align_up(array_class.instance_size + (length << array_class.element_shift), kObjectAlignment);
}

inline size_t array_shadow_bytes(const Class& array_class, size_t length) {
  uint32_t shift = shadow_group_shift(array_class.element_shift);
  return kShadowWordBytes + ((length + (size_t{1} << shift) - 1) >> shift) * kCheckedShadowBytes;
}

}  // namespace weft
