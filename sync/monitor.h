// The queues of an inflated lock. The lock itself stays in the object (sync/lock_word.h).
//
// The first thread that must wait inflates the lock and the last to leave deflates it, each with one CAS while others
// go on locking. So a monitor needs no reference to its object, and neither the collector nor a safepoint knows of it.
// Monitors are reused but never freed: a thread takes the queue lock of the one that a word names, and then checks that
// the word still does.
//
// A release takes one thread off the entry queue, the successor. Running threads may overtake it, so a hand-over never
// waits for the scheduler, and nobody else is woken until it has acquired or queued again. Once it has been overtaken
// for a millisecond, the next release hands it the lock. Unmounted virtual threads have a queue and a successor of
// their own, because every carrier may be asleep in the other queue.
//
// No wake-up is lost. Whenever the queue lock is given up, a queue that has no successor is empty, or else the word has
// been seen with both H and W set, which sends the release here. The one exception is a release without a fence at the
// time of the first inflation, which acquire_or_queue() looks for after its process barrier.
//
// Nothing here reaches a safepoint, and the word is thin or inflated.
#pragma once

#include "base/units.h"
#include "objects/object.h"
#include "sync/queue_lock.h"
#include "sync/waiter.h"

namespace weft {

// Reached only through a LockedMonitor, which holds `queue_lock`.
struct alignas(kCacheLineSize) Monitor {
  struct Entrants {
    WaiterQueue queue;
    bool has_successor = false;

    bool need_successor() const { return queue.front() && !has_successor; }
  };

  QueueLock queue_lock;
  uint32_t low_hash = 0;  // What the index displaces from the word.
  WaiterQueue wait_set;
  Entrants native, unmounted;
  // An unmounted thread that has been handed the lock and has yet to run. A native one takes the lock from it.
  Waiter* absent_owner = nullptr;
};

// True if the caller has the lock, and its waiter is in no queue. False if that is in the entry queue. It may be
// anywhere at first, and leaves the wait set.
bool acquire_or_queue(Ref object, Waiter& waiter);
bool has_absent_owner(Ref object);
// After a release that found waiters only when it was done.
void wake_successors(Ref object);
// The object's hash, which becomes `low_hash` if it has none. Zero if the lock is not inflated.
uint32_t hash_of_inflated(Ref object, uint32_t low_hash);

// The rest are for the owner.
void release_lock(Ref object);
// For a successor that has taken the lock by itself.
void leave_monitor(Ref object, Waiter& waiter);
void join_wait_set_and_release(Ref object, Waiter& waiter);
// Moves waiters to the entry queue. They sleep on until their turn comes.
void notify_waiters(Ref object, bool all);

}  // namespace weft
