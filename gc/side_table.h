#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/check.h"
#include "base/virtual_memory.h"

namespace weft {

// One T, at first zero, for every 2^kShift bytes of the heap. Only the parts in use cost memory.
template <typename T, int kShift>
class SideTable {
 public:
  explicit SideTable(std::span<std::byte> heap)
      : bytes_((heap.size() >> kShift) * sizeof(T)), memory_(reserve_memory(bytes_, Protection::kReadWrite)) {
    if (!memory_) fatal("no address space is left for the collector's tables");
    biased_ = reinterpret_cast<uintptr_t>(memory_) - (reinterpret_cast<uintptr_t>(heap.data()) >> kShift) * sizeof(T);
  }
  ~SideTable() { release_memory(memory_, bytes_); }
  SideTable(const SideTable&) = delete;

  T* entry(const void* address) const {
    return reinterpret_cast<T*>(biased_ + (reinterpret_cast<uintptr_t>(address) >> kShift) * sizeof(T));
  }
  // Both ends are multiples of 2^kShift.
  void clear(const std::byte* start, const std::byte* end) { std::fill(entry(start), entry(end), T{}); }

 private:
  size_t bytes_;
  std::byte* memory_;
  uintptr_t biased_ = 0;
};

}  // namespace weft
