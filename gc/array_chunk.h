// A long reference array is scanned in chunks, so that workers can share it and no queue holds all its elements.
#pragma once

#include <algorithm>
#include <bit>

#include "gc/object_slots.h"
#include "gc/work_queue.h"

namespace weft {

// A task with its low bit set: some chunks of an array. Other tasks are addresses.
struct ArrayChunks {
  static constexpr uint32_t kLength = 512;

  static bool is_one(Task task) { return task & 1; }
  static bool is_worthwhile(Ref object, const Class& klass) {
    return klass.shape == Shape::kReferenceArray && static_cast<uint32_t>(array_length(object)) > kLength;
  }
  static Task whole(Ref array) {
    uint32_t last_chunk = (static_cast<uint32_t>(array_length(array)) - 1) / kLength;
    return std::bit_cast<Task>(
        ArrayChunks{1, uint64_t{1} << std::bit_width(last_chunk), heap_offset(array) / kObjectAlignment});
  }

  // Halves the task until one chunk is left, queueing the rest, and visits that chunk's slots that are not null.
  template <typename HeapSlot = NarrowRef, typename Visitor>
  static void scan(Task task, WorkQueue& queue, Visitor&& visit) {
    auto chunks = std::bit_cast<ArrayChunks>(task);
    Ref array = reinterpret_cast<Ref>(kEncodingBase + uintptr_t{chunks.array} * kObjectAlignment);
    auto length = static_cast<size_t>(array_length(array));
    size_t range = chunks.range, count = size_t{1} << std::countr_zero(range), first = (range - count) / 2;
    while ((count /= 2) > 0) {
      chunks.range = 2 * (first + count) + count;
      if ((first + count) * kLength < length) queue.push(std::bit_cast<Task>(chunks));
    }
    HeapSlot* slots = array_slots<HeapSlot>(array);
    // Backwards, so that a stack hands the elements out in order.
    for (size_t i = std::min((first + 1) * kLength, length); i-- > first * kLength;) {
      if (load<AccessMode::kPlain>(slots + i) != HeapSlot::kNull) visit(slots + i);
    }
  }

  uint64_t tag : 1;
  uint64_t range : 23;  // Twice the first chunk, plus their count, which is a power of two and divides the first.
  uint64_t array : 40;
};
static_assert(kHeapRange / kObjectAlignment == uint64_t{1} << 40);

}  // namespace weft
