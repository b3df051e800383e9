// What a thread needs in order to block and be woken.
#pragma once

#include <atomic>

#include "base/function_ref.h"
#include "base/units.h"
#include "sync/parker.h"
#include "sync/waiter.h"
#include "threads/handles.h"

namespace weft {

enum class Activity : uint8_t { kRunnable, kBlocked, kWaiting, kTimedWaiting, kParked, kTimedParked, kSleeping };

// Told of each change, by the thread itself or by one that notifies it. The caller is Running. No safepoint.
inline constinit void (*activity_listener)(Thread& thread, Activity activity) = nullptr;

// These are reused but never freed, so waking a thread needs no lock against its exit. At worst the next user gets a
// permit that was not meant for it, and every park may return for no reason.
struct alignas(kCacheLineSize) ThreadSync : Waiter {
  ThreadSync() : Waiter(false) {}

  // Makes a blocked thread look at its interrupt status, which the caller has set. No safepoint.
  void interrupt() {
    wakeup.unpark();
    permit.unpark();
  }
  void set_activity(Activity new_activity);

  Parker permit;  // LockSupport's.
  Parker wakeup;  // For everything else, which must leave that permit alone.
  Thread* thread = nullptr;
  // Relaxed: it only describes the thread.
  std::atomic<Activity> activity = Activity::kRunnable;
  // The object whose monitor it enters or waits on, or null. Belongs to whoever has the thread's stack.
  const Rooted* blocker = nullptr;

  // The rest belong to the thread.
  SpinAccount park_spins, wait_spins, entry_spins;
  // How long it stays away from a contended lock at first, in nanoseconds.
  int32_t entry_delay = 0;
  uint32_t spare_monitor = 0;  // See sync/monitor_table.h.
  uint32_t orphans_taken = 0;  // See sync/bias.h.
  uint64_t hash_state = 0;
};

ThreadSync& create_thread_sync(Thread& thread);

// By the thread itself, or by its creator before it runs. No safepoint.
inline ThreadSync& sync_of(Thread& thread) { return thread.sync ? *thread.sync : create_thread_sync(thread); }

enum class WaitOutcome { kNotified, kTimedOut, kInterrupted };

// Reads the thread's interrupt status. It is called Running.
using InterruptCheck = FunctionRef<bool()>;

// LockSupport.park. A safepoint.
void park(Thread& self, Deadline deadline, InterruptCheck interrupted);
// Returns at the deadline or when interrupted, never earlier. A safepoint.
void sleep_until(Thread& self, Deadline deadline, InterruptCheck interrupted);

}  // namespace weft
