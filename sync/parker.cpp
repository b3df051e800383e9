#include "sync/parker.h"

namespace weft {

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
      spin.succeed();
      return true;
    }
  }
  bool woken = sleep(deadline);
  if (woken) spin.note_wake_up();
  return woken;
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
  // Pairs with the acquire that takes the permit: publishes the reason to wake.
  if (state_.exchange(kPermit, std::memory_order_release) == kSleeping) futex_wake_one(state_);
}

}  // namespace weft
