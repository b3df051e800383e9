// Java's monitors and identity hashes. Objects are never null here.
#pragma once

#include <cstdint>

#include "sync/thread_sync.h"
#include "threads/thread.h"

namespace weft {

// The uncontended cases, which reach no safepoint. They return false, having changed nothing, in all others.
bool try_monitor_enter(Thread& self, Ref object);
bool try_monitor_exit(Thread& self, Ref object);

// A safepoint.
void monitor_enter(Thread& self, Ref object);
// No safepoint. False if `self` is not the owner.
[[nodiscard]] bool monitor_exit(Thread& self, Ref object);
bool holds_lock(Thread& self, Ref object);
// Whatever `self` still holds as it detaches. No safepoint.
void release_all_locks(Thread& self);

// For the owner. Gives up every level of the lock meanwhile. A safepoint.
WaitOutcome monitor_wait(Thread& self, Ref object, Deadline deadline, InterruptCheck interrupted);
// For the owner. No safepoint.
void monitor_notify(Ref object, bool all);

// Positive. A safepoint.
int32_t identity_hash(Thread& self, Ref object);
// The same, or 0 while the object is biased to another thread. No safepoint.
int32_t try_identity_hash(Thread& self, Ref object);

}  // namespace weft
