// Java's access modes on C++ atomics. The interpreter, native code and the compiler all take their rules from here.
#pragma once

#include <atomic>
#include <cstdint>

namespace weft {

// kAcquireRelease is acquire for a load and release for a store.
enum class AccessMode : uint8_t { kPlain, kOpaque, kAcquireRelease, kVolatile };

constexpr std::memory_order load_order(AccessMode mode) {
  if (mode == AccessMode::kVolatile) return std::memory_order_seq_cst;
  return mode == AccessMode::kAcquireRelease ? std::memory_order_acquire : std::memory_order_relaxed;
}

constexpr std::memory_order store_order(AccessMode mode) {
  if (mode == AccessMode::kVolatile) return std::memory_order_seq_cst;
  return mode == AccessMode::kAcquireRelease ? std::memory_order_release : std::memory_order_relaxed;
}

// In C++ a reference is always at least released and acquired. That publishes the object's header and final fields
// (JLS 17.5), is free on x86, and is visible to ThreadSanitizer, which ignores fences.
constexpr AccessMode reference_mode(AccessMode mode) {
  return mode == AccessMode::kVolatile ? mode : AccessMode::kAcquireRelease;
}

// What a compiler for x86-64 must respect.
constexpr bool may_merge_or_remove(AccessMode mode) { return mode == AccessMode::kPlain; }
constexpr bool orders_other_accesses(AccessMode mode) { return mode >= AccessMode::kAcquireRelease; }
constexpr bool store_needs_fence(AccessMode mode) { return mode == AccessMode::kVolatile; }

template <AccessMode kMode, typename T>
[[gnu::always_inline]] inline T load(const T* address) {
  return std::atomic_ref<T>(*const_cast<T*>(address)).load(load_order(kMode));
}

template <AccessMode kMode, typename T>
[[gnu::always_inline]] inline void store(T* address, T value) {
  std::atomic_ref<T>(*address).store(value, store_order(kMode));
}

// Volatile. Returns the value found, which equals `expected` on success.
template <typename T>
T compare_and_exchange(T* address, T expected, T desired) {
  std::atomic_ref<T>(*address).compare_exchange_strong(expected, desired);
  return expected;
}

}  // namespace weft
