#pragma once

#include <atomic>
#include <span>

#include "gc/regions.h"

namespace weft {

// Hands out memory from one region after another. The lock is taken only to change regions.
class Space {
 public:
  // Thread-safe. Between `least` and `most` bytes, not zeroed; empty when there is no next region.
  std::span<std::byte> allocate(size_t least, size_t most);
  // Thread-safe. Null for the same reason.
  std::byte* allocate_zeroed(size_t size);
  // Thread-safe. Takes back [start, end) if nothing has been allocated after it.
  bool give_back(std::byte* start, std::byte* end);
  bool is_filling(const Region& region) const { return current_.load(std::memory_order_relaxed) == &region; }
  // An estimate, outside a pause.
  size_t unused_bytes() const;
  // In a pause.
  void leave_region() { current_.store(nullptr, std::memory_order_relaxed); }

 protected:
  explicit Space(Regions& regions) : regions_(regions) {}
  ~Space() = default;
  // May give null.
  virtual Region* next_region() REQUIRES(mutex_) = 0;

  Regions& regions_;
  Mutex mutex_;

 private:
  bool change_region(Region* full);

  std::atomic<Region*> current_ = nullptr;
};

}  // namespace weft
