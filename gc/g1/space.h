#pragma once

#include <atomic>
#include <span>

#include "gc/g1/card_table.h"
#include "gc/regions.h"

namespace weft::g1 {

// Hands out buffers from regions of one kind. The lock is taken only to change regions.
class Space {
 public:
  // It leaves `spared` regions free.
  Space(Regions& regions, CardTable& cards, RegionKind kind, size_t spared = 0)
      : regions_(regions), cards_(cards), kind_(kind), spared_(spared) {}

  static constexpr size_t kUnlimited = SIZE_MAX;

  // Thread-safe. Between `least` and `most` bytes, not zeroed; empty when the budget or the heap is used up.
  std::span<std::byte> allocate(size_t least, size_t most);
  // Thread-safe. Takes back [start, end) if nothing has been allocated after it.
  bool give_back(std::byte* start, std::byte* end);
  // Thread-safe. Charges regions taken elsewhere to the budget. False if it was used up already.
  bool charge(size_t regions);
  // Relaxed: a hint outside a pause.
  size_t budget() const { return budget_.load(std::memory_order_relaxed); }
  bool is_filling(const Region& region) const { return current_.load(std::memory_order_relaxed) == &region; }
  // An estimate, outside a pause.
  size_t unused_bytes() const;

  // In a pause: leaves the current region, and allows that many new ones.
  void restart(size_t budget);

 private:
  bool change_region(Region* full);

  Regions& regions_;
  CardTable& cards_;
  const RegionKind kind_;
  const size_t spared_;
  Mutex mutex_;
  std::atomic<size_t> budget_ = 0;  // Written under the mutex.
  std::atomic<Region*> current_ = nullptr;
};

}  // namespace weft::g1
