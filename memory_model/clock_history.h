// The vectors that a clock keeps for those who acquire its stamps; see vector_clock.h.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <span>
#include <vector>

#include "memory_model/shared.h"
#include "memory_model/stamp.h"

namespace weft {

// Only as much of one is used as there are clocks.
using Times = std::array<uint32_t, kIndirect + 1>;

inline void join_times(uint32_t* into, std::span<const uint32_t> times) {
  // `times` has just been stored word by word, and a wider load would wait for all earlier stores to finish.
#pragma clang loop vectorize(disable) unroll(disable)
  for (size_t i = 0; i < times.size(); ++i) into[i] = std::max(into[i], times[i]);
}

// What one clock knew of the others at its last kDepth releases that had news. Each vector covers those before it.
//
// Only the clock's owner writes, and nobody waits: an entry's key is zero while it is being replaced, and a reader that
// finds the key changed goes on to the next place, whose vector is then later than the one that it wanted.
class ClockHistory {
 public:
  static constexpr uint32_t kDepth = 64;

  // Keys ascend. The vector's entry for `owner` is taken to be `own_time`. Returns its place.
  [[gnu::always_inline]] uint32_t record(uint32_t key, std::span<const uint32_t> times, uint32_t owner,
                                         uint32_t own_time) {
    if (kFirstTime + times.size() > newest_ring_->stride) [[unlikely]]
      widen(times.size());
    // Relaxed: only this thread writes it.
    uint32_t place = (newest_place_.load_relaxed() + 1) % kDepth;
    Shared<uint32_t>* entry = newest_ring_->entry(place);
    // The releases pair with the acquires in copy(): who sees a new time sees that the old key has gone.
    entry[kKey].store_relaxed(0);
    entry[kWidth].store_release(static_cast<uint32_t>(times.size()));
    for (size_t i = 0; i < times.size(); ++i) entry[kFirstTime + i].store_release(times[i]);
    entry[kFirstTime + owner].store_release(own_time);
    entry[kKey].store_release(key);
    newest_place_.store_release(place);
    return place;
  }

  // The vector that was recorded at `place`, or a later one. Returns its length.
  [[gnu::always_inline]] uint32_t copy(uint32_t place, Times& times) const {
    // Pairs with the release in widen().
    for (const Ring& ring = *ring_.load_acquire();; place = (place + 1) % kDepth) {
      const Shared<uint32_t>* entry = ring.entry(place);
      uint32_t key = entry[kKey].load_acquire(), width = entry[kWidth].load_acquire();
      for (uint32_t i = 0; i < width; ++i) times[i] = entry[kFirstTime + i].load_acquire();
      if (key != 0 && key == entry[kKey].load_relaxed()) return width;
    }
  }

  // Pairs with the release in record().
  uint32_t newest_place() const { return newest_place_.load_acquire(); }

 private:
  enum : uint32_t { kKey, kWidth, kFirstTime };
  struct alignas(64) Line {
    Shared<uint32_t> words[16];
  };
  struct alignas(64) Ring {
    Shared<uint32_t>* entry(uint32_t place) const {
      return reinterpret_cast<Shared<uint32_t>*>(lines.get()) + size_t{place} * stride;
    }

    uint32_t stride = 0;
    std::unique_ptr<Line[]> lines;
    std::unique_ptr<Ring> narrower;  // Somebody may still be reading it.
  };

  WEFT_KEEPS_REGISTERS void widen(size_t width);

  std::unique_ptr<Ring> newest_ring_ = std::make_unique<Ring>();
  Shared<uint32_t> newest_place_;
  alignas(64) Shared<const Ring*> ring_;
};

// The last vectors that one clock has made by joining releases, and the join of all before those. Thread-safe.
class MergeHistory {
 public:
  // Returns its number.
  uint64_t record(std::span<const uint32_t> times);
  // That vector, or one that covers it. Returns its length.
  uint32_t copy(uint64_t number, Times& times);

 private:
  static constexpr size_t kDepth = 64;
  class Guard;

  std::atomic<bool> is_busy_ = false;  // Guards the rest.
  uint64_t count_ = 0;
  std::array<std::vector<uint32_t>, kDepth> entries_;
  std::vector<uint32_t> forgotten_;
};

}  // namespace weft
