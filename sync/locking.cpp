#include "sync/locking.h"

#include <unistd.h>

#include <algorithm>

#include "sync/bias.h"
#include "sync/lock_word.h"
#include "sync/monitor.h"
#include "sync/spinning.h"
#include "sync/unmounted.h"
#include "threads/continuation_entry.h"

namespace weft {
namespace {

// A thread that meets contention again this soon does little but use the lock. Each time that such threads take
// turns, the lock and its data cross between caches, so they do best in long turns: the loser stays away for longer.
constexpr int64_t kSaturatedGapNanos = 1'000;
constexpr int32_t kShortestDelayNanos = 40, kLongestDelayNanos = 3'000;

Ref* find_newest_entry(const LockStack& locks, Ref object) {
  for (Ref* entry = locks.top; entry != locks.base;) {
    if (LockStack::object_of(*--entry) == object) return entry;
  }
  return nullptr;
}

void push_lock_entry(LockStack& locks, Ref object, bool releases) {
  if (locks.top == locks.end) locks.grow();
  *locks.top++ = LockStack::entry_for(object, releases);
}

// Shows what the thread blocks on, and keeps that alive.
class ScopedBlocker {
 public:
  ScopedBlocker(Thread& self, Ref object) : sync_(sync_of(self)), object_(self, object) { sync_.blocker = &object_; }
  ~ScopedBlocker() { sync_.blocker = nullptr; }
  ScopedBlocker(const ScopedBlocker&) = delete;
  const Rooted& root() const { return object_; }
  Ref get() const { return object_.get(); }

 private:
  ThreadSync& sync_;
  Rooted object_;
};

// A safepoint.
bool spin_to_acquire(Thread& self, const Rooted& object) {
  ThreadSync& sync = sync_of(self);
  Spin spin(sync.entry_spins);
  bool is_saturated = spin.time_since_success() < kSaturatedGapNanos;
  sync.entry_delay =
      std::clamp(is_saturated ? sync.entry_delay * 4 : sync.entry_delay / 2, kShortestDelayNanos, kLongestDelayNanos);
  int32_t delay = sync.entry_delay;
  for (int64_t next_attempt = delay; spin.pause();) {
    self.poll();
    if (spin.length() < next_attempt) continue;
    if (try_acquire_lock(object.get())) {
      spin.succeed();
      return true;
    }
    delay = std::min(delay + delay / 2, kLongestDelayNanos);
    next_attempt = spin.length() + delay;
  }
  return false;
}

// A virtual thread that has been handed the lock needs a carrier first. A thread that is none gives it the time for
// that before it takes the lock away. A safepoint.
bool acquire_or_queue_politely(Thread& self, const Rooted& object) {
  constexpr int kMostNaps = 20;
  constexpr useconds_t kNapMicros = 50;
  for (int naps = 0; naps < kMostNaps && !virtual_thread_entry(self) && has_absent_owner(object.get()); ++naps) {
    SafeRegion safe(self);
    usleep(kNapMicros);
  }
  return acquire_or_queue(object.get(), *self.sync);
}

// For a thread that has been in the entry queue. A safepoint.
void sleep_until_acquired(Thread& self, const Rooted& object) {
  ThreadSync& sync = *self.sync;
  for (;;) {
    // Pairs with the release that wakes it.
    Waiter::Place place = sync.place.load(std::memory_order_acquire);
    if (place == Waiter::Place::kEntryQueue) {
      sync.wakeup.park(self);
    } else if (place == Waiter::Place::kHandedLock) {
      // Relaxed: no monitor knows of it any more.
      return sync.place.store(Waiter::Place::kNowhere, std::memory_order_relaxed);
    } else if (try_acquire_lock(object.get()) || spin_to_acquire(self, object)) {
      return leave_monitor(object.get(), sync);
    } else if (acquire_or_queue_politely(self, object)) {
      return;
    }
  }
}

// If it returns false, the word is thin or inflated. A safepoint.
bool revoke_and_spin(Thread& self, const Rooted& object) {
  while (!(load_lock_word(object.get()) & kThinBit)) {
    revoke_foreign_bias(self, object.get());
    if (try_monitor_enter(self, object.get())) return true;
  }
  // The bias may have been revoked by a third thread.
  if (!try_acquire_lock(object.get()) && !spin_to_acquire(self, object)) return false;
  push_lock_entry(self.locks, object.get(), true);
  return true;
}

void enter_contended(Thread& self, Ref object) {
  ScopedBlocker blocker(self, object);
  if (revoke_and_spin(self, blocker.root())) return;
  ThreadSync& sync = *self.sync;
  if (!acquire_or_queue_politely(self, blocker.root())) {
    sync.set_activity(Activity::kBlocked);
    sleep_until_acquired(self, blocker.root());
    sync.set_activity(Activity::kRunnable);
  }
  push_lock_entry(self.locks, blocker.get(), true);
}

// The object's entries stay in the lock stack, which is how the depth survives.
void begin_wait(Thread& self, Ref object, Waiter& waiter) {
  WEFT_ASSERT(holds_lock(self, object));
  WEFT_CHECK(try_revoke_bias(self, object));
  join_wait_set_and_release(object, waiter);
}

}  // namespace

bool try_monitor_enter(Thread& self, Ref object) {
  if (self.locks.top == self.locks.end) self.locks.grow();
  if (fast_monitor_enter(self.locks, object) || try_enter_unowned(self, object, load_lock_word(object))) return true;
  if (!holds_lock(self, object)) return false;
  *self.locks.top++ = object;
  return true;
}

bool try_monitor_exit(Thread& self, Ref object) { return fast_monitor_exit(self.locks, object); }

void monitor_enter(Thread& self, Ref object) {
  if (!fast_monitor_enter(self.locks, object) && !try_monitor_enter(self, object)) enter_contended(self, object);
}

bool monitor_exit(Thread& self, Ref object) {
  if (fast_monitor_exit(self.locks, object)) return true;
  Ref* entry = find_newest_entry(self.locks, object);
  if (!entry) return false;
  bool releases = LockStack::has_flag(*entry);
  self.locks.top = std::copy(entry + 1, self.locks.top, entry);
  if (releases) release_lock(object);
  return true;
}

bool holds_lock(Thread& self, Ref object) {
  // Relaxed: the lock stack decides.
  return (object->lock_word.load_relaxed() & kHeldBit) && find_newest_entry(self.locks, object);
}

void release_all_locks(Thread& self) {
  while (self.locks.top != self.locks.base) {
    Ref entry = *--self.locks.top;
    if (LockStack::has_flag(entry)) release_lock(LockStack::object_of(entry));
  }
}

WaitOutcome monitor_wait(Thread& self, Ref object, Deadline deadline, InterruptCheck interrupted) {
  ScopedBlocker blocker(self, object);
  ThreadSync& sync = *self.sync;
  sync.set_activity(deadline.is_never() ? Activity::kWaiting : Activity::kTimedWaiting);
  begin_wait(self, object, sync);

  WaitOutcome outcome = WaitOutcome::kNotified;
  // Relaxed: what follows looks again.
  while (outcome == WaitOutcome::kNotified && sync.place.load(std::memory_order_relaxed) == Waiter::Place::kWaitSet) {
    if (interrupted())
      outcome = WaitOutcome::kInterrupted;
    else if (!sync.wakeup.park(self, deadline, &sync.wait_spins))
      outcome = WaitOutcome::kTimedOut;
  }
  if (outcome == WaitOutcome::kNotified) {
    sleep_until_acquired(self, blocker.root());
  } else if (!acquire_or_queue_politely(self, blocker.root())) {
    if (!sync.was_notified) sync.set_activity(Activity::kBlocked);
    sleep_until_acquired(self, blocker.root());
  }
  sync.set_activity(Activity::kRunnable);
  // A notification wins over a timeout or an interrupt, or it would be lost (JLS 17.2.4).
  return sync.was_notified ? WaitOutcome::kNotified : outcome;
}

void monitor_notify(Ref object, bool all) { notify_waiters(object, all); }

bool monitor_enter_without_sleeping(Thread& self, Ref object) {
  return try_monitor_enter(self, object) || revoke_and_spin(self, Rooted(self, object));
}

bool monitor_enter_or_queue(Thread& self, Ref object, UnmountedWaiter& waiter) {
  if (!acquire_or_queue(object, waiter)) return false;
  push_lock_entry(self.locks, object, true);
  return true;
}

void monitor_begin_wait(Thread& self, Ref object, UnmountedWaiter& waiter) { begin_wait(self, object, waiter); }

bool monitor_end_wait_or_queue(Thread& /*self*/, Ref object, UnmountedWaiter& waiter) {
  return acquire_or_queue(object, waiter);
}

}  // namespace weft
