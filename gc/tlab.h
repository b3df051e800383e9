// The life of a thread's allocation buffer. It starts small, doubles with each refill and shrinks at each pause, so a
// busy thread rarely refills while thousands of idle ones hold little.
#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "gc/filler.h"
#include "gc/move_stress.h"
#include "gc/space.h"
#include "threads/thread.h"

namespace weft {

inline constexpr size_t kSmallestTlab = 2 * kKiB;
// A buffer is zeroed as it is handed out, and one of this size is still in the core's cache when it is used.
inline constexpr size_t kLargestTlab = 64 * kKiB;

inline size_t next_tlab_size(const Tlab& tlab) { return std::max(tlab.next_size, kSmallestTlab); }

// Whether an object that does not fit should go beside the buffer and leave it in use.
inline bool bypasses_tlab(const Tlab& tlab, size_t size) {
  return size > kLargestTlab / 2 || static_cast<size_t>(tlab.end - tlab.top) > next_tlab_size(tlab) / 32;
}

inline void close_tlab(Tlab& tlab) {
  make_filler(tlab.top, tlab.end);
  tlab.retired_bytes += static_cast<uint64_t>(tlab.top - tlab.start);
  tlab.start = tlab.top = tlab.end = nullptr;
}

inline void close_tlab_for_pause(Tlab& tlab) {
  close_tlab(tlab);
  tlab.next_size /= 4;
}

inline void refill_tlab(Tlab& tlab, std::span<std::byte> zeroed) {
  close_tlab(tlab);
  tlab.start = tlab.top = zeroed.data();
  tlab.end = zeroed.data() + zeroed.size();
  tlab.next_size = std::min(2 * next_tlab_size(tlab), kLargestTlab);
}

// Zeroed memory for an ordinary object, from a new buffer or beside the present one. Null if `eden` has none.
inline std::byte* allocate_from_eden(Space& eden, Tlab& tlab, size_t size) {
  // The stress mode must see every allocation.
  bool stands_alone = MoveStress::is_on() || bypasses_tlab(tlab, size);
  std::span<std::byte> memory = eden.allocate(size, stands_alone ? size : size + next_tlab_size(tlab));
  if (memory.empty()) return nullptr;
  std::memset(memory.data(), 0, memory.size());
  if (stands_alone) {
    tlab.retired_bytes += size;
    return memory.data();
  }
  refill_tlab(tlab, memory);
  return allocate_in_tlab(tlab, size);
}

}  // namespace weft
