// This collector marks, in one word of the live map, the words of the objects that start in that word's block of the
// heap, as far as the block goes. The objects of a block are copied together, so the word also tells where each goes.
#pragma once

#include <bit>

#include "gc/live_map.h"
#include "gc/object_slots.h"

namespace weft::z {

inline constexpr size_t kBlockSize = LiveMap::kBlockSize;

inline size_t marked_size(Ref object, size_t size) {
  return std::min(size, kBlockSize - reinterpret_cast<uintptr_t>(object) % kBlockSize);
}

// Of the live objects that start in the object's block before it.
inline size_t live_bytes_before(Ref object, uint64_t live) {
  size_t word = reinterpret_cast<uintptr_t>(object) % kBlockSize / kObjectAlignment;
  return static_cast<size_t>(std::popcount(live & ((uint64_t{1} << word) - 1))) * kObjectAlignment;
}

// Of all that start in the block.
inline size_t live_bytes_of(std::byte* block, uint64_t live) {
  std::byte* end = block + kBlockSize;
  std::byte* at = end - static_cast<size_t>(std::countl_one(live)) * kObjectAlignment;
  while (at < end) at += object_size(object_at(at), *object_at(at)->klass());
  return static_cast<size_t>(std::popcount(live)) * kObjectAlignment + static_cast<size_t>(at - end);
}

template <typename Visitor>
void for_each_live_object(std::byte* block, uint64_t live, Visitor visit) {
  while (live != 0) {
    size_t first = std::countr_zero(live);
    Ref object = object_at(block + first * kObjectAlignment);
    const Class& klass = *object->klass();
    visit(object, klass);
    size_t end = first + object_size(object, klass) / kObjectAlignment;
    live = end < 64 ? live >> end << end : 0;
  }
}

}  // namespace weft::z
