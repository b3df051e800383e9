// Unused memory between objects. It has no class; the second header word is its size.
#pragma once

#include "gc/object_slots.h"

namespace weft {

inline constexpr uint32_t kFillerClassWord = 0x08;

inline void make_filler(std::byte* start, std::byte* end) {
  if (start == end) return;
  object_at(start)->class_word.store_relaxed(kFillerClassWord);
  object_at(start)->lock_word.store_relaxed(static_cast<uint32_t>(end - start));
}

inline bool is_filler(Ref object) { return object->class_word.load_relaxed() == kFillerClassWord; }

// The end of the object or filler at `address`.
inline std::byte* end_of_block(std::byte* address) {
  Ref block = object_at(address);
  return address + (is_filler(block) ? block->lock_word.load_relaxed() : object_size(block, *block->klass()));
}

}  // namespace weft
