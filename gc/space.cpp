#include "gc/space.h"

#include <algorithm>
#include <cstring>

namespace weft {

std::span<std::byte> Space::allocate(size_t least, size_t most) {
  while (true) {
    // Pairs with the release in change_region(): publishes the region's kind, and what its collector keeps for it.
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

std::byte* Space::allocate_zeroed(size_t size) {
  std::span<std::byte> memory = allocate(size, size);
  if (!memory.empty()) std::memset(memory.data(), 0, size);
  return memory.data();
}

bool Space::change_region(Region* full) {
  MutexLock lock(mutex_);
  if (current_.load(std::memory_order_relaxed) != full) return true;
  Region* region = next_region();
  if (!region) return false;
  current_.store(region, std::memory_order_release);
  return true;
}

bool Space::give_back(std::byte* start, std::byte* end) {
  return regions_.containing(start).top.atomic().compare_exchange_strong(end, start, std::memory_order_relaxed);
}

size_t Space::unused_bytes() const {
  // Pairs with the release in change_region().
  Region* region = current_.load(std::memory_order_acquire);
  return region ? static_cast<size_t>(regions_.end_of(*region) - region->top.load_relaxed()) : 0;
}

}  // namespace weft
