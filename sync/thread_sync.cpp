#include "sync/thread_sync.h"

#include <utility>

#include "base/mutex.h"
#include "threads/attach.h"

namespace weft {
namespace {

class ThreadSyncPool final : public ThreadObserver {
 public:
  static ThreadSyncPool& instance() {
    // Never destroyed: threads detach while the process exits.
    static auto* pool = new ThreadSyncPool;
    return *pool;
  }

  ThreadSync& take() {
    MutexLock lock(lock_);
    ThreadSync* sync = spare_ ? std::exchange(spare_, spare_->next) : new ThreadSync;
    // Far apart in the generator's one cycle, and the same in every run.
    sync->hash_state = ++threads_served_ << 40;
    return *sync;
  }

  void on_detach(Thread& thread) override {
    ThreadSync* sync = std::exchange(thread.sync, nullptr);
    if (!sync) return;
    MutexLock lock(lock_);
    sync->next = std::exchange(spare_, sync);
  }

 private:
  ThreadSyncPool() { add_thread_observer(*this); }

  Mutex lock_;
  ThreadSync* spare_ GUARDED_BY(lock_) = nullptr;
  uint64_t threads_served_ GUARDED_BY(lock_) = 0;
};

}  // namespace

ThreadSync& create_thread_sync(Thread& thread) {
  ThreadSync& sync = ThreadSyncPool::instance().take();
  sync.thread = &thread;
  sync.permit.try_take();
  thread.sync = &sync;
  return sync;
}

void ThreadSync::set_activity(Activity new_activity) {
  activity.store(new_activity, std::memory_order_relaxed);
  if (activity_listener) activity_listener(*thread, new_activity);
}

void park(Thread& self, Deadline deadline, InterruptCheck interrupted) {
  ThreadSync& sync = sync_of(self);
  if (sync.permit.try_take() || interrupted()) return;
  sync.set_activity(deadline.is_never() ? Activity::kParked : Activity::kTimedParked);
  sync.permit.park(self, deadline);
  sync.set_activity(Activity::kRunnable);
}

void sleep_until(Thread& self, Deadline deadline, InterruptCheck interrupted) {
  ThreadSync& sync = sync_of(self);
  sync.set_activity(Activity::kSleeping);
  while (!interrupted() && sync.wakeup.park(self, deadline)) {
  }
  sync.set_activity(Activity::kRunnable);
}

}  // namespace weft
