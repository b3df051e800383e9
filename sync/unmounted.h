// Monitors for a virtual thread that leaves its carrier while it holds, enters or waits on one.
//
// Only a bias names a native thread. Once unbias_held_locks() has run, whoever has the entries of a lock stack owns
// those locks, so they may be copied to any other thread. Copy each with its LockStack::has_flag() bit.
//
// A thread that would sleep queues an UnmountedWaiter instead. Whenever it runs again, for whatever reason, it repeats
// the call that queued it, until that returns true. Until then it keeps the object alive and the waiter in place.
#pragma once

#include "sync/waiter.h"
#include "threads/thread.h"

namespace weft {

// The callbacks run on a Running thread, under a monitor's queue lock, perhaps before the waiter has unmounted. They
// must not reach a safepoint or use a Java monitor.
class UnmountedWaiter : public Waiter {
 public:
  UnmountedWaiter() : Waiter(true) {}
  UnmountedWaiter(const UnmountedWaiter&) = delete;
  // It has moved from the wait set to the entry queue, and need not run yet.
  virtual void on_notified() = 0;
  // It must run again.
  virtual void unblock() = 0;

 protected:
  ~UnmountedWaiter() = default;
};

// Before entries leave the lock stack of `self`, or are hidden from a thread that it mounts. No safepoint.
void unbias_held_locks(Thread& self);

// As monitor_enter(), but false where that would sleep. A safepoint.
bool monitor_enter_without_sleeping(Thread& self, Ref object);
// After that has returned false. True if `self` has entered, false if `waiter` is queued. No safepoint.
bool monitor_enter_or_queue(Thread& self, Ref object, UnmountedWaiter& waiter);

// For the owner: joins the wait set and gives up the lock, whose entries stay in the lock stack. No safepoint.
void monitor_begin_wait(Thread& self, Ref object, UnmountedWaiter& waiter);
// After unblock(), a timeout or an interrupt: leaves the wait set. True if the lock is held again, and
// Waiter::was_notified is final. False if `waiter` is queued to enter. No safepoint.
bool monitor_end_wait_or_queue(Thread& self, Ref object, UnmountedWaiter& waiter);

}  // namespace weft
