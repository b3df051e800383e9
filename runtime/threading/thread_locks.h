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
std::vector<HeldLock> held_locks(std::span<const Ref> lock_entries, const Blocker& blocker,
                                 std::span<const Activation> activations);
// The same for a platform thread, without the locks of a virtual thread that it carries.
std::vector<HeldLock> held_locks(Thread& thread, std::span<const Activation> activations);
std::span<const Ref> platform_lock_entries(const Thread& thread);

// The java.lang.Thread that holds a java.util.concurrent lock exclusively. Null for any other object.
Ref owner_of_synchronizer(Ref object);

// Whether it has a java.lang.Thread whose constructor has run.
bool is_java_thread(const Thread& thread);

struct StoppedThread {
  Thread* thread;
  Blocker blocker;
};

// These are for use inside at_safepoint. They name a thread by its index in `threads`.
inline constexpr size_t kNoThread = SIZE_MAX;
std::vector<StoppedThread> stopped_java_threads();
// For each thread, the one that holds its blocker.
std::vector<size_t> find_lock_owners(std::span<const StoppedThread> threads);
// In a cycle, each thread tries to take a lock that the next one holds.
std::vector<std::vector<size_t>> find_deadlocks(std::span<const StoppedThread> threads);

}  // namespace weft
