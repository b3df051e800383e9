// Object::lock_word, and the fast paths on it that compiled code repeats instruction for instruction.
//
//   bits 31..2                   bits 1..0
//   identity hash, or 0          00  unlocked
//   identity hash, or 0          01  thin: held, and nobody sleeps on it
//   index of a Monitor           10  inflated: the monitor has the hash and says whether it is held
//                                11  not used
//
// The word never names the owner or the depth. Those are in the owner's Thread::locks, whatever the tag, so anyone may
// hash or inflate a held lock with one CAS, and deoptimisation has no lock state to move.
//
// Where a fast path gives up it has changed nothing. Compiled code then calls the functions of sync/locking.h, of
// which try_monitor_enter, monitor_exit and identity_hash reach no safepoint.
#pragma once

#include "threads/thread.h"

namespace weft {

inline constexpr uint32_t kLockTagBits = 2;
inline constexpr uint32_t kLockTagMask = 3;
inline constexpr uint32_t kUnlockedTag = 0;
inline constexpr uint32_t kThinTag = 1;
inline constexpr uint32_t kInflatedTag = 2;

constexpr uint32_t lock_tag(uint32_t word) { return word & kLockTagMask; }
constexpr uint32_t lock_payload(uint32_t word) { return word >> kLockTagBits; }
constexpr uint32_t make_lock_word(uint32_t payload, uint32_t tag) { return payload << kLockTagBits | tag; }

[[gnu::always_inline]] inline bool fast_monitor_enter(LockStack& locks, Ref object) {
  Ref* top = locks.top;
  if (top == locks.end) return false;
  // Relaxed: the CAS validates it, and a recursive entry needs no order.
  uint32_t word = object->lock_word.load_relaxed();
  if (lock_tag(word) == kUnlockedTag) {
    // Pairs with the release in fast_monitor_exit().
    if (!object->lock_word.atomic().compare_exchange_strong(word, word | kThinTag, std::memory_order_acquire))
      return false;
    *top = object;
  } else {
    if (LockStack::object_of(top[-1]) != object) return false;
    *top = LockStack::entry_for(object, true);
  }
  locks.top = top + 1;
  return true;
}

[[gnu::always_inline]] inline bool fast_monitor_exit(LockStack& locks, Ref object) {
  Ref* newest = locks.top - 1;
  if (*newest == object) {
    // Relaxed: the CAS validates it.
    uint32_t word = object->lock_word.load_relaxed();
    if (lock_tag(word) != kThinTag) return false;
    // Pairs with the acquire in fast_monitor_enter(): publishes the critical section (JLS 17.4.4).
    if (!object->lock_word.atomic().compare_exchange_strong(word, word - kThinTag, std::memory_order_release))
      return false;
  } else if (*newest != LockStack::entry_for(object, true)) {
    return false;
  }
  locks.top = newest;
  return true;
}

// Zero if the object has no hash yet or is inflated. Relaxed: a hash never changes and publishes nothing.
[[gnu::always_inline]] inline int32_t fast_identity_hash(Ref object) {
  uint32_t word = object->lock_word.load_relaxed();
  return word & kInflatedTag ? 0 : static_cast<int32_t>(lock_payload(word));
}

}  // namespace weft
