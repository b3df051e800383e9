#include "sync/thread_sync.h"

#include <utility>

#include "base/mutex.h"
#include "sync/activity_counts.h"
#include "threads/attach.h"

namespace weft {
namespace {

// Every ThreadSync is one. Relaxed, like the activity, and written with it.
struct CountingSync : ThreadSync {
  std::atomic<int64_t> times_blocked = 0, times_waited = 0;
};

class ThreadSyncPool final : public ThreadObserver {
 public:
  static ThreadSyncPool& instance() {
    // Never destroyed: threads detach while the process exits.
    static auto* pool = new ThreadSyncPool;
    return *pool;
  }

  ThreadSync& take() {
    MutexLock lock(lock_);
    ThreadSync* sync = spare_ ? static_cast<ThreadSync*>(std::exchange(spare_, spare_->next)) : new CountingSync;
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
  Waiter* spare_ GUARDED_BY(lock_) = nullptr;
  uint64_t threads_served_ GUARDED_BY(lock_) = 0;
};

}  // namespace

ThreadSync& create_thread_sync(Thread& thread) {
  auto& sync = static_cast<CountingSync&>(ThreadSyncPool::instance().take());
  sync.times_blocked.store(0, std::memory_order_relaxed);
  sync.times_waited.store(0, std::memory_order_relaxed);
  sync.thread = &thread;
  sync.permit.try_take();
  sync.park_spins = sync.wait_spins = sync.entry_spins = {};
  thread.sync = &sync;
  return sync;
}

void ThreadSync::set_activity(Activity new_activity) {
  activity.store(new_activity, std::memory_order_relaxed);
  if (new_activity != Activity::kRunnable) {
    auto& counts = static_cast<CountingSync&>(*this);
    std::atomic<int64_t>& times = new_activity == Activity::kBlocked ? counts.times_blocked : counts.times_waited;
    times.store(times.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
  if (activity_listener) activity_listener(*thread, new_activity);
}

ActivityCounts activity_counts(const ThreadSync& sync) {
  const auto& counts = static_cast<const CountingSync&>(sync);
  return {counts.times_blocked.load(std::memory_order_relaxed), counts.times_waited.load(std::memory_order_relaxed)};
}

void park(Thread& self, Deadline deadline, InterruptCheck interrupted) {
  ThreadSync& sync = sync_of(self);
  if (sync.permit.try_take() || interrupted()) return;
  sync.set_activity(deadline.is_never() ? Activity::kParked : Activity::kTimedParked);
  sync.permit.park(self, deadline, &sync.park_spins);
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
