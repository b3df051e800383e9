#pragma once

#include <cstdint>
#include <string_view>

#include "threads/thread.h"

namespace weft {

// A re-entrant lock on a key, with no storage of its own, so that metadata records stay plain data. Taking it is a
// safepoint only if another thread has it. Its holder may reach safepoints and run Java code.
class KeyedLock {
 public:
  KeyedLock(Thread& self, const void* address) : KeyedLock(self, reinterpret_cast<uintptr_t>(address)) {}
  // Different names can share a key, so a thread holds at most one name.
  KeyedLock(Thread& self, std::string_view name);
  ~KeyedLock();
  KeyedLock(const KeyedLock&) = delete;

 private:
  struct Stripe;
  KeyedLock(Thread& self, uintptr_t key);
  static Stripe& stripe_of(uintptr_t key);

  const uintptr_t key_;
  const Thread* const owner_;
  KeyedLock* next_ = nullptr;  // In the stripe's list of held locks, newest first.
};

}  // namespace weft
