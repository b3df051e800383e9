// Object::lock_word, and the fast paths on it that jit/x86/emit_locks.cpp repeats.
//
//             31 30  29..24     23..2      1 0
//   fresh      0  0  0          0          0 0   never locked or hashed
//   biased     0  1  the owner's bias      1 0   held if it is in that thread's lock stack; see sync/bias.h
//   thin       1  H  hash or 0             0 F   H: held. F: a release must be an atomic instruction
//   inflated   1  H  hash       monitor    1 W   threads wait; see sync/monitor.h. W: a release must wake one
//
// A word goes from fresh to biased to thin, or straight to thin, and then only between thin and inflated. Bit 30 is
// the lock in both, so a lock with waiters is taken like any other. Owner and depth are in the owner's Thread::locks:
// anyone may hash or inflate a held lock with one CAS, and frames have no lock state to move.
//
// Only the owner changes the top byte of a held word. While bits 1..0 are clear, compiled code therefore releases by a
// plain store to that byte, and then looks at those bits again with no fence in between. Whoever first sets them makes
// up for the fence with a process barrier, once in the life of an object.
//
// Where a fast path gives up it has changed nothing.
#pragma once

#include "threads/thread.h"

namespace weft {

inline constexpr uint32_t kThinBit = 1U << 31;  // Also of an inflated word.
inline constexpr uint32_t kHeldBit = 1U << 30;  // Also of a biased word.
inline constexpr uint32_t kNoHashBit = 2;       // The payload is not the hash.
inline constexpr uint32_t kFencedBit = 1;
inline constexpr uint32_t kWakeBit = 1;
inline constexpr uint32_t kContentionMask = 3;

inline constexpr uint32_t kLockPayloadShift = 2;
inline constexpr uint32_t kLockPayloadMask = (1U << 28) - 1;
// The part of the payload that lies outside the top byte. That of a hash is never zero.
inline constexpr uint32_t kLowPayloadMask = (1U << 22) - 1;

constexpr uint32_t lock_payload(uint32_t word) { return word >> kLockPayloadShift & kLockPayloadMask; }
constexpr uint32_t low_payload(uint32_t word) { return lock_payload(word) & kLowPayloadMask; }
constexpr uint32_t make_bias(uint32_t payload) { return kHeldBit | payload << kLockPayloadShift | kNoHashBit; }
constexpr bool is_biased(uint32_t word) { return (word & (kThinBit | kHeldBit)) == kHeldBit; }
constexpr bool is_free(uint32_t word) { return (word & (kThinBit | kHeldBit)) == kThinBit; }
constexpr bool is_inflated(uint32_t word) { return (word & kThinBit) && (word & kNoHashBit); }
constexpr bool release_must_wake(uint32_t word) { return (word & kContentionMask) == kContentionMask; }

// Pairs with the releases that install a bias or a monitor: what the word names is set up.
inline uint32_t load_lock_word(Ref object) { return object->lock_word.load_acquire(); }

// Takes a thin or inflated lock that nobody holds. The caller pushes the entry.
[[gnu::always_inline]] inline bool try_acquire_lock(Ref object) {
  // Relaxed: the CAS validates it.
  uint32_t word = object->lock_word.load_relaxed();
  while (is_free(word)) {
    // Pairs with the release that cleared the bit.
    if (object->lock_word.atomic().compare_exchange_weak(word, word | kHeldBit, std::memory_order_acquire)) return true;
  }
  return false;
}

// Gives up a thin or inflated lock, unless that is for its monitor to do.
[[gnu::always_inline]] inline bool try_release_lock(Ref object) {
  // Relaxed: the CAS validates it.
  uint32_t word = object->lock_word.load_relaxed();
  while (!release_must_wake(word)) {
    // Pairs with the acquire in try_acquire_lock(): publishes the critical section (JLS 17.4.4).
    if (object->lock_word.atomic().compare_exchange_weak(word, word - kHeldBit, std::memory_order_release)) return true;
  }
  return false;
}

[[gnu::always_inline]] inline bool fast_monitor_enter(LockStack& locks, Ref object) {
  if (locks.top == locks.end) return false;
  // Relaxed: nobody takes a thread's bias away while it runs.
  bool has_bias = object->lock_word.load_relaxed() == locks.bias;
  if (!has_bias && !try_acquire_lock(object)) return false;
  *locks.top++ = LockStack::entry_for(object, !has_bias);
  return true;
}

[[gnu::always_inline]] inline bool fast_monitor_exit(LockStack& locks, Ref object) {
  Ref newest = locks.top[-1];
  if (newest != object && (newest != LockStack::entry_for(object, true) || !try_release_lock(object))) return false;
  locks.top--;
  return true;
}

// Zero if the word does not have it. Relaxed: a hash never changes and publishes nothing.
[[gnu::always_inline]] inline int32_t fast_identity_hash(Ref object) {
  uint32_t word = object->lock_word.load_relaxed();
  return word & kNoHashBit ? 0 : static_cast<int32_t>(lock_payload(word));
}

}  // namespace weft
