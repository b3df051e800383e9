// A long reference array is scanned in chunks, so that workers can share it and no queue holds all its elements.
#pragma once

#include <algorithm>
#include <bit>

#include "gc/object_slots.h"
#include "gc/work_queue.h"

namespace weft {

// A task with its low bit set: 2^order chunks of an array, from chunk `first` on. Other tasks are addresses.
struct ArrayChunks {
  static constexpr uint32_t kLength = 512;

  static bool is_one(Task task) { return task & 1; }
  static bool is_worthwhile(Ref object, const Class& klass) {
    return klass.shape == Shape::kReferenceArray && static_cast<uint32_t>(array_length(object)) > kLength;
  }
  static Task whole(Ref array) {
    uint32_t last_chunk = (static_cast<uint32_t>(array_length(array)) - 1) / kLength;
    return std::bit_cast<Task>(ArrayChunks{1, static_cast<uint32_t>(std::bit_width(last_chunk)), 0, encode(array)});
  }

  // Halves the task until one chunk is left, queueing the rest, and visits that chunk's slots that are not null.
  template <typename Visitor>
  static void scan(Task task, WorkQueue& queue, Visitor&& visit) {
    auto chunks = std::bit_cast<ArrayChunks>(task);
    Ref array = decode(chunks.array);
    auto length = static_cast<size_t>(array_length(array));
    while (chunks.order > 0) {
      --chunks.order;
      ArrayChunks upper = chunks;
      upper.first += 1U << chunks.order;
      if (size_t{upper.first} * kLength < length) queue.push(std::bit_cast<Task>(upper));
    }
    size_t start = size_t{chunks.first} * kLength;
    // Backwards, so that a stack hands the elements out in order.
    for (size_t i = std::min(start + kLength, length); i-- > start;) {
      if (load<AccessMode::kPlain>(array_slots(array) + i) != NarrowRef::kNull) visit(array_slots(array) + i);
    }
  }

  uint32_t tag : 1;
  uint32_t order : 5;
  uint32_t first : 26;
  NarrowRef array;
};

}  // namespace weft
