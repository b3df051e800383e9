#pragma once

#include <atomic>

namespace weft {

// An atomic cell that is trivially copyable, for metadata records. Each access spells its order.
template <typename T>
class Shared {
 public:
  constexpr Shared() = default;
  constexpr Shared(T initial) : value_(initial) {}

  T load_relaxed() const { return atomic().load(std::memory_order_relaxed); }
  T load_acquire() const { return atomic().load(std::memory_order_acquire); }
  void store_relaxed(T value) { atomic().store(value, std::memory_order_relaxed); }
  void store_release(T value) { atomic().store(value, std::memory_order_release); }
  // Fills an empty cell with release, or acquires what another thread put there first. Returns the winner.
  T publish(T value) {
    T found{};
    return atomic().compare_exchange_strong(found, value, std::memory_order_acq_rel) ? value : found;
  }
  std::atomic_ref<T> atomic() const { return std::atomic_ref<T>(const_cast<T&>(value_)); }

 private:
  T value_{};
};

}  // namespace weft
