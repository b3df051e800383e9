#pragma once

#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "base/units.h"

namespace weft::jit {

// Constructed with the arena's address: ArenaVector<Node*> nodes(&arena).
template <typename T>
using ArenaVector = std::pmr::vector<T>;

// The memory of one compilation, freed all at once. Destructors do not run.
class Arena final : public std::pmr::monotonic_buffer_resource {
 public:
  Arena() : monotonic_buffer_resource(32 * kKiB) {}

  template <typename T, typename... Arguments>
  T* make(Arguments&&... arguments) {
    return new (allocate(sizeof(T), alignof(T))) T(std::forward<Arguments>(arguments)...);
  }

  template <typename T>
  std::span<T> array(size_t count, const T& initial = T{}) {
    if (count == 0) return {};
    T* start = static_cast<T*>(allocate(count * sizeof(T), alignof(T)));  // NOLINT(bugprone-sizeof-expression)
    std::uninitialized_fill_n(start, count, initial);
    return {start, count};
  }

  template <typename T>
  std::span<T> copy(std::span<const T> source) {
    std::span<T> result = array<T>(source.size());
    std::copy(source.begin(), source.end(), result.begin());
    return result;
  }
};

}  // namespace weft::jit
