#include "sync/monitor.h"

#include "threads/backoff.h"

namespace weft {

using Place = ThreadSync::Place;

void Monitor::Queue::push_back(ThreadSync& thread) {
  if (!front_) {
    front_ = thread.next = thread.previous = &thread;
    return;
  }
  thread.next = front_;
  thread.previous = front_->previous;
  thread.previous->next = front_->previous = &thread;
}

void Monitor::Queue::push_front(ThreadSync& thread) {
  push_back(thread);
  front_ = &thread;
}

void Monitor::Queue::remove(ThreadSync& thread) {
  if (front_ == &thread) front_ = has_one() ? nullptr : thread.next;
  thread.previous->next = thread.next;
  thread.next->previous = thread.previous;
}

// Relaxed: the CAS that installs the monitor publishes it.
void Monitor::take_over(Ref locked_object, uint32_t object_hash) {
  object = locked_object;
  hash.store(object_hash, std::memory_order_relaxed);
  state_.store(kHeld, std::memory_order_relaxed);
}

bool Monitor::is_idle() {
  // Relaxed: every other thread has stopped.
  if (state_.load(std::memory_order_relaxed) != 0) return false;
  MutexLock lock(queue_lock_);
  return !wait_set_.front();
}

bool Monitor::try_acquire_clearing(uint32_t waking) {
  uint32_t state = state_.load(std::memory_order_relaxed);
  while (!(state & kHeld)) {
    // Pairs with release().
    if (state_.compare_exchange_weak(state, (state | kHeld) & ~waking, std::memory_order_acquire)) return true;
  }
  return false;
}

bool Monitor::spin_to_acquire(uint32_t waking) {
  Backoff backoff;
  do {
    if (try_acquire_clearing(waking)) return true;
  } while (backoff.pause());
  return false;
}

bool Monitor::acquire_or_queue(ThreadSync& thread, uint32_t waking) {
  MutexLock lock(queue_lock_);
  uint32_t state = state_.load(std::memory_order_relaxed);
  // Pairs with release(), if it finds the monitor free.
  while (!state_.compare_exchange_weak(state, (state | (state & kHeld ? kQueued : kHeld)) & ~waking,
                                       std::memory_order_acquire)) {
  }
  if (!(state & kHeld)) return true;
  // A thread that was woken and overtaken keeps its turn.
  if (waking)
    entry_queue_.push_front(thread);
  else
    entry_queue_.push_back(thread);
  // Relaxed: others read it under the queue lock.
  thread.place.store(Place::kEntryQueue, std::memory_order_relaxed);
  return false;
}

void Monitor::acquire_from_queue(Thread& self) {
  ThreadSync& sync = *self.sync;
  do {
    // Pairs with the release in wake_successor().
    while (sync.place.load(std::memory_order_acquire) != Place::kNowhere) sync.wakeup.park(self);
  } while (!spin_to_acquire(kWaking) && !acquire_or_queue(sync, kWaking));
}

void Monitor::acquire(Thread& self) {
  ThreadSync& sync = sync_of(self);
  if (spin_to_acquire(0) || acquire_or_queue(sync, 0)) return;
  sync.set_activity(Activity::kBlocked);
  acquire_from_queue(self);
  sync.set_activity(Activity::kRunnable);
}

void Monitor::release() {
  // Pairs with the CAS that next sets kHeld: publishes the critical section (JLS 17.4.4).
  uint32_t state = state_.fetch_sub(kHeld, std::memory_order_release);
  if (state == (kHeld | kQueued)) wake_successor();
}

void Monitor::wake_successor() {
  ThreadSync* successor;
  {
    MutexLock lock(queue_lock_);
    uint32_t expected = kQueued;
    // If this fails, there is a new owner or a woken thread, and the duty is theirs. Relaxed: it hands over no data.
    if (!state_.compare_exchange_strong(expected, entry_queue_.has_one() ? kWaking : kWaking | kQueued,
                                        std::memory_order_relaxed))
      return;
    successor = entry_queue_.front();
    entry_queue_.remove(*successor);
    // Pairs with the acquire in acquire_from_queue(): its links are free for another queue.
    successor->place.store(Place::kNowhere, std::memory_order_release);
  }
  successor->wakeup.unpark();
}

// False if a notification got there first.
bool Monitor::leave_wait_set(ThreadSync& thread) {
  MutexLock lock(queue_lock_);
  // Relaxed: under the queue lock.
  if (thread.place.load(std::memory_order_relaxed) != Place::kWaitSet) return false;
  wait_set_.remove(thread);
  thread.place.store(Place::kNowhere, std::memory_order_relaxed);
  return true;
}

WaitOutcome Monitor::wait(Thread& self, Deadline deadline, InterruptCheck interrupted) {
  ThreadSync& sync = sync_of(self);
  sync.set_activity(deadline.is_never() ? Activity::kWaiting : Activity::kTimedWaiting);
  {
    MutexLock lock(queue_lock_);
    wait_set_.push_back(sync);
    sync.place.store(Place::kWaitSet, std::memory_order_relaxed);
  }
  release();

  WaitOutcome outcome = WaitOutcome::kNotified;
  // Relaxed: leave_wait_set() or acquire_from_queue() looks again.
  while (outcome == WaitOutcome::kNotified && sync.place.load(std::memory_order_relaxed) == Place::kWaitSet) {
    if (interrupted())
      outcome = WaitOutcome::kInterrupted;
    else if (!sync.wakeup.park(self, deadline))
      outcome = WaitOutcome::kTimedOut;
  }
  // A notification wins over a timeout or an interrupt, or it would be lost (JLS 17.2.4).
  if (outcome != WaitOutcome::kNotified && leave_wait_set(sync)) {
    acquire(self);
  } else {
    outcome = WaitOutcome::kNotified;
    acquire_from_queue(self);
  }
  sync.set_activity(Activity::kRunnable);
  return outcome;
}

void Monitor::notify(bool all) {
  MutexLock lock(queue_lock_);
  if (!wait_set_.front()) return;
  do {
    ThreadSync& waiter = *wait_set_.front();
    wait_set_.remove(waiter);
    entry_queue_.push_back(waiter);
    // Relaxed: the waiter only goes on to wait for kNowhere.
    waiter.place.store(Place::kEntryQueue, std::memory_order_relaxed);
    waiter.set_activity(Activity::kBlocked);
  } while (all && wait_set_.front());
  // Relaxed: this thread's own release acts on it.
  state_.fetch_or(kQueued, std::memory_order_relaxed);
}

}  // namespace weft
