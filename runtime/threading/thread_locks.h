// What a stopped thread holds and waits for, for dumps and snapshots. Nothing here reaches a safepoint.
#pragma once

#include <span>
#include <vector>

#include "runtime/support/backtrace.h"
#include "sync/thread_sync.h"

namespace weft {

struct Blocker {
  // In the order of ThreadSnapshot.BlockerLockType.
  enum class Kind { kParked, kEntering, kWaiting };
  // Read once with the rest, as a notifying thread may change it at any time.
  Activity activity = Activity::kRunnable;
  Kind kind = Kind::kParked;
  Ref object = nullptr;  // Null if there is none.

  // Whether a lock in the thread's lock stack is one that it waits on, or is taking back after a wait.
  bool has_given_up(Ref lock) const { return kind != Kind::kParked && lock == object; }
};

Blocker blocker_of(Thread& thread);

struct HeldLock {
  Ref object;
  size_t depth;  // Of the activation that took it.
};

// Newest first, one for each level of recursion, including a lock that is given up during a wait. `activations` are the
// thread's own, newest first. A lock that none of them accounts for, such as one from JNI, goes to the oldest.
std::vector<HeldLock> held_locks(Thread& thread, std::span<const Activation> activations);

}  // namespace weft
