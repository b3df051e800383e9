#include "sync/parker.h"

#include "sync/thread_sync.h"

namespace weft {
namespace {

// A thread that parks again this soon found little to do.
constexpr int64_t kBriefTurnNanos = 4'000;
// Just short of what a sleep costs.
constexpr int64_t kHeadStartNanos = 7'000;

}  // namespace

bool Parker::try_take() {
  // Pairs with the release in unpark(). The relaxed look only spares the atomic when there is nothing to take.
  return state_.load(std::memory_order_relaxed) == kPermit && state_.exchange(kEmpty, std::memory_order_acquire);
}

bool Parker::park(Thread& self, Deadline deadline, SpinAccount* account) {
  if (try_take()) return true;
  SafeRegion safe(self);
  if (!account || deadline.has_passed()) return sleep(deadline);
  // It may spin past the deadline, but by less than the kernel's timer slack.
  Spin spin(*account);
  while (spin.pause()) {
    if (try_take()) {
      if (spin.time_since_success() < kBriefTurnNanos) let_waker_get_ahead(spin);
      spin.succeed();
      return true;
    }
  }
  bool woken = sleep(deadline);
  if (woken) spin.note_wake_up();
  return woken;
}

// Two threads that contend for a lock or a queue of the library's do best in long turns, which the slowness of waking
// would give them. One that waits for an answer gains nothing from that, so the head start ends when the waker waits.
void Parker::let_waker_get_ahead(Spin& spin) const {
  const ThreadSync* waker = waker_.load(std::memory_order_relaxed);
  while (waker && waker->activity.load(std::memory_order_relaxed) == Activity::kRunnable &&
         spin.length() < kHeadStartNanos)
    spin.linger();
}

bool Parker::sleep(Deadline deadline) {
  uint32_t expected = kEmpty;
  // Relaxed, like the load: the exchange at the end is what takes the permit.
  if (state_.compare_exchange_strong(expected, kSleeping, std::memory_order_relaxed)) {
    while (futex_wait(state_, kSleeping, deadline) && state_.load(std::memory_order_relaxed) == kSleeping) {
    }
  }
  // Pairs with the release in unpark().
  return state_.exchange(kEmpty, std::memory_order_acquire) == kPermit;
}

void Parker::unpark() {
  Thread* waker = Thread::current();
  waker_.store(waker ? waker->sync : nullptr, std::memory_order_relaxed);
  // Pairs with the acquire that takes the permit: publishes the reason to wake.
  if (state_.exchange(kPermit, std::memory_order_release) == kSleeping) futex_wake_one(state_);
}

}  // namespace weft
