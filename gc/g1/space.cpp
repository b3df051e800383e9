#include "gc/g1/space.h"

#include <algorithm>

namespace weft::g1 {

std::span<std::byte> Space::allocate(size_t least, size_t most) {
  while (true) {
    // Pairs with the release in change_region(): publishes the region's kind and cards.
    Region* region = current_.load(std::memory_order_acquire);
    if (region) {
      std::byte* top = region->top.load_relaxed();
      while (true) {
        size_t size = std::min(most, static_cast<size_t>(regions_.end_of(*region) - top));
        if (size < least) break;
        if (region->top.atomic().compare_exchange_weak(top, top + size, std::memory_order_relaxed)) return {top, size};
      }
    }
    if (!change_region(region)) return {};
  }
}

bool Space::change_region(Region* full) {
  MutexLock lock(mutex_);
  if (current_.load(std::memory_order_relaxed) != full) return true;
  Region* region = budget_ > 0 && regions_.count(RegionKind::kFree) > spared_ ? regions_.take(kind_) : nullptr;
  if (!region) return false;
  --budget_;
  // Nobody reads the cards of young regions. When they are dirty from the start, the barrier never takes its branch.
  cards_.fill(*region, kind_ == RegionKind::kOld ? kCleanCard : kDirtyCard);
  current_.store(region, std::memory_order_release);
  return true;
}

bool Space::give_back(std::byte* start, std::byte* end) {
  return regions_.containing(start).top.atomic().compare_exchange_strong(end, start, std::memory_order_relaxed);
}

bool Space::charge(size_t regions) {
  MutexLock lock(mutex_);
  if (budget_ == 0) return false;
  budget_ -= std::min(regions, budget());
  return true;
}

size_t Space::unused_bytes() const {
  // Pairs with the release in change_region().
  Region* region = current_.load(std::memory_order_acquire);
  return region ? static_cast<size_t>(regions_.end_of(*region) - region->top.load_relaxed()) : 0;
}

void Space::restart(size_t budget) {
  MutexLock lock(mutex_);
  budget_ = budget;
  current_.store(nullptr, std::memory_order_relaxed);
}

}  // namespace weft::g1
