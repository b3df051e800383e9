// An inflated lock: a word of state, an entry queue and a wait set. Owner and depth stay in the owner's lock stack.
//
// The state has three bits:
//   Held     set by a CAS that acquires, cleared by the owner's release
//   Queued   the entry queue is not empty; changes only under the queue lock
//   Waking   one thread has been taken off that queue and has yet to acquire or to queue again
// A running thread may overtake the queue, so a hand-over never waits for the scheduler. While Waking is set nobody
// else is woken: the sleepers do not stampede, and the owner's releases make no system call.
//
// No wake-up is lost: a thread queues by a CAS that sees Held, and Waking is cleared only by a CAS that sets or sees
// Held. So a release follows either, and wakes a thread if it finds Queued without Waking.
//
// A thread that uses the monitor across a safepoint is always shown by one of those bits or by the wait set. One that
// shows none is idle, and may be deflated in a safepoint.
#pragma once

#include <atomic>

#include "base/mutex.h"
#include "base/units.h"
#include "sync/thread_sync.h"

namespace weft {

class alignas(kCacheLineSize) Monitor {
 public:
  // Makes an idle monitor, which nobody else can see yet, stand for a thin lock that some thread holds.
  void take_over(Ref locked_object, uint32_t object_hash);
  // In a safepoint.
  bool is_idle();

  bool try_acquire() { return try_acquire_clearing(0); }
  // A safepoint.
  void acquire(Thread& self);

  // The rest are for the owner.
  void release();
  // Returns with the monitor held again. A safepoint.
  WaitOutcome wait(Thread& self, Deadline deadline, InterruptCheck interrupted);
  // Moves waiters to the entry queue. They sleep on until their turn comes.
  void notify(bool all);

  // Null while the monitor is spare. Weak.
  Ref object = nullptr;
  // Or 0. Relaxed: a hash is set once and publishes nothing.
  std::atomic<uint32_t> hash = 0;
  uint32_t index = 0;

 private:
  static constexpr uint32_t kHeld = 1, kQueued = 2, kWaking = 4;

  // A ring of threads, oldest first.
  class Queue {
   public:
    ThreadSync* front() const { return front_; }
    bool has_one() const { return front_ && front_->next == front_; }
    void push_back(ThreadSync& thread);
    void push_front(ThreadSync& thread);
    void remove(ThreadSync& thread);

   private:
    ThreadSync* front_ = nullptr;
  };

  // `waking` is kWaking for the thread that this bit stands for, else 0.
  bool try_acquire_clearing(uint32_t waking);
  bool spin_to_acquire(uint32_t waking);
  bool acquire_or_queue(ThreadSync& thread, uint32_t waking);
  void acquire_from_queue(Thread& self);
  void wake_successor();
  bool leave_wait_set(ThreadSync& thread);

  std::atomic<uint32_t> state_ = 0;
  Mutex queue_lock_;
  Queue entry_queue_ GUARDED_BY(queue_lock_);
  Queue wait_set_ GUARDED_BY(queue_lock_);
};

}  // namespace weft
