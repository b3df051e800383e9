#include "sync/locking.h"

#include <algorithm>

#include "sync/lock_word.h"
#include "sync/monitor_table.h"
#include "threads/backoff.h"

namespace weft {
namespace {

// Pairs with the release in try_inflate(): the monitor that the word names is set up.
uint32_t load_lock_word(Ref object) { return object->lock_word.load_acquire(); }

Monitor& monitor_in(uint32_t word) { return MonitorTable::instance().at(lock_payload(word)); }

Ref* find_newest_entry(const LockStack& locks, Ref object) {
  for (Ref* entry = locks.top; entry != locks.base;) {
    if (LockStack::object_of(*--entry) == object) return entry;
  }
  return nullptr;
}

void push_lock_entry(LockStack& locks, Ref object, bool recursive) {
  if (locks.top == locks.end) locks.grow();
  *locks.top++ = LockStack::entry_for(object, recursive);
}

// Takes a lock that nobody holds.
bool try_acquire_lock(Ref object) {
  for (;;) {
    uint32_t word = load_lock_word(object);
    if (lock_tag(word) == kInflatedTag) return monitor_in(word).try_acquire();
    if (lock_tag(word) == kThinTag) return false;
    // Pairs with the release of the thin lock.
    if (object->lock_word.atomic().compare_exchange_weak(word, word | kThinTag, std::memory_order_acquire)) return true;
  }
}

void release_lock(Ref object) {
  for (;;) {
    uint32_t word = load_lock_word(object);
    if (lock_tag(word) == kInflatedTag) return monitor_in(word).release();
    WEFT_ASSERT(lock_tag(word) == kThinTag);
    // Pairs with the acquire of the thin lock.
    if (object->lock_word.atomic().compare_exchange_weak(word, word - kThinTag, std::memory_order_release)) return;
  }
}

// The monitor of a lock that is held, good until the next safepoint. Null if the caller should look at the lock again.
// A safepoint when it returns null.
Monitor* try_inflate(Thread& self, Ref object) {
  uint32_t word = load_lock_word(object);
  Monitor* fresh = nullptr;
  while (lock_tag(word) == kThinTag) {
    if (!fresh) fresh = MonitorTable::instance().try_take();
    if (!fresh) {
      MonitorTable::instance().replenish(self);
      return nullptr;
    }
    fresh->take_over(object, lock_payload(word));
    // Pairs with load_lock_word().
    if (object->lock_word.atomic().compare_exchange_weak(word, make_lock_word(fresh->index, kInflatedTag),
                                                         std::memory_order_release))
      return fresh;
    fresh->object = nullptr;
    word = load_lock_word(object);
  }
  return lock_tag(word) == kInflatedTag ? &monitor_in(word) : nullptr;
}

// Shows what the thread blocks on, and keeps that alive.
class ScopedBlocker {
 public:
  ScopedBlocker(Thread& self, Ref object) : sync_(sync_of(self)), object_(self, object) { sync_.blocker = &object_; }
  ~ScopedBlocker() { sync_.blocker = nullptr; }
  ScopedBlocker(const ScopedBlocker&) = delete;
  Ref get() const { return object_.get(); }

 private:
  ThreadSync& sync_;
  Rooted object_;
};

void enter_contended(Thread& self, Ref object) {
  ScopedBlocker blocker(self, object);
  Backoff backoff;
  while (!try_acquire_lock(blocker.get())) {
    if (lock_tag(load_lock_word(blocker.get())) != kInflatedTag && backoff.pause()) continue;
    if (Monitor* monitor = try_inflate(self, blocker.get())) {
      monitor->acquire(self);
      break;
    }
  }
  push_lock_entry(self.locks, blocker.get(), false);
}

// A Weyl sequence through a multiply-xorshift mixer, cut to a payload that is not zero.
uint32_t next_identity_hash(Thread& self) {
  constexpr uint64_t kGoldenRatio = 0x9e37'79b9'7f4a'7c15;
  ThreadSync& sync = sync_of(self);
  for (;;) {
    uint64_t bits = ++sync.hash_state * kGoldenRatio;
    bits = (bits ^ bits >> 32) * kGoldenRatio;
    bits = (bits ^ bits >> 29) * kGoldenRatio;
    if (uint32_t hash = lock_payload(static_cast<uint32_t>(bits >> 32))) return hash;
  }
}

// Relaxed throughout: a hash is set once and publishes nothing.
uint32_t hash_in_monitor(Thread& self, Monitor& monitor) {
  uint32_t found = monitor.hash.load(std::memory_order_relaxed);
  if (found != 0) return found;
  uint32_t hash = next_identity_hash(self);
  return monitor.hash.compare_exchange_strong(found, hash, std::memory_order_relaxed) ? hash : found;
}

}  // namespace

bool try_monitor_enter(Thread& self, Ref object) {
  if (fast_monitor_enter(self.locks, object)) return true;
  bool acquired = try_acquire_lock(object);
  if (!acquired && !holds_lock(self, object)) return false;
  push_lock_entry(self.locks, object, !acquired);
  return true;
}

bool try_monitor_exit(Thread& self, Ref object) { return fast_monitor_exit(self.locks, object); }

void monitor_enter(Thread& self, Ref object) {
  if (!try_monitor_enter(self, object)) enter_contended(self, object);
}

bool monitor_exit(Thread& self, Ref object) {
  Ref* entry = find_newest_entry(self.locks, object);
  if (!entry) return false;
  bool outermost = !LockStack::is_recursive(*entry);
  self.locks.top = std::copy(entry + 1, self.locks.top, entry);
  if (outermost) release_lock(object);
  return true;
}

bool holds_lock(Thread& self, Ref object) {
  return lock_tag(load_lock_word(object)) != kUnlockedTag && find_newest_entry(self.locks, object);
}

void release_all_locks(Thread& self) {
  while (self.locks.top != self.locks.base) {
    Ref entry = *--self.locks.top;
    if (!LockStack::is_recursive(entry)) release_lock(entry);
  }
}

// The object's entries stay in the lock stack, which is how the depth survives.
WaitOutcome monitor_wait(Thread& self, Ref object, Deadline deadline, InterruptCheck interrupted) {
  WEFT_ASSERT(holds_lock(self, object));
  ScopedBlocker blocker(self, object);
  for (;;) {
    if (Monitor* monitor = try_inflate(self, blocker.get())) return monitor->wait(self, deadline, interrupted);
  }
}

// Waiting inflates, so a thin lock has no waiters.
void monitor_notify(Ref object, bool all) {
  uint32_t word = load_lock_word(object);
  if (lock_tag(word) == kInflatedTag) monitor_in(word).notify(all);
}

int32_t identity_hash(Thread& self, Ref object) {
  for (;;) {
    uint32_t word = load_lock_word(object);
    if (lock_tag(word) == kInflatedTag) return static_cast<int32_t>(hash_in_monitor(self, monitor_in(word)));
    if (lock_payload(word) != 0) return static_cast<int32_t>(lock_payload(word));
    uint32_t hashed = make_lock_word(next_identity_hash(self), lock_tag(word));
    // Relaxed: as a read-modify-write it passes on the release of the last owner.
    object->lock_word.atomic().compare_exchange_weak(word, hashed, std::memory_order_relaxed);
  }
}

RootSource& monitor_roots() { return MonitorTable::instance(); }

}  // namespace weft
