#include "sync/monitor.h"

#include <utility>

#include "base/clock.h"
#include "base/process_barrier.h"
#include "sync/lock_word.h"
#include "sync/monitor_table.h"
#include "sync/thread_sync.h"
#include "sync/unmounted.h"

namespace weft {
namespace {

using Place = Waiter::Place;

// A hand-over stalls the lock until the new owner runs, so it has to be rare.
constexpr int64_t kPatienceNanos = kNanosPerMilli;
constexpr int64_t kNotStarving = INT64_MAX;

constexpr uint32_t with_low_bits(uint32_t word, uint32_t payload, uint32_t contention) {
  return (word & ~(kLowPayloadMask << kLockPayloadShift | kContentionMask)) | payload << kLockPayloadShift | contention;
}

// An object's monitor with its queue lock held. Stores to Waiter::place are relaxed unless they wake the waiter, which
// otherwise acts on it only under that lock.
class LockedMonitor {
 public:
  enum class IfThin { kSkip, kInflate };

  LockedMonitor(Ref object, IfThin if_thin) : object_(object) {
    for (;;) {
      uint32_t word = load_lock_word(object);
      if (is_inflated(word) ? try_lock(low_payload(word)) : if_thin == IfThin::kSkip || try_inflate(word)) return;
    }
  }
  LockedMonitor(const LockedMonitor&) = delete;

  ~LockedMonitor() {
    if (!monitor_) return;
    bool deflated = settle();
    monitor_->queue_lock.unlock();
    if (deflated) give_back_monitor(index_);
    if (to_unpark_) to_unpark_->wakeup.unpark();
  }

  explicit operator bool() const { return monitor_ != nullptr; }
  Monitor* operator->() const { return monitor_; }
  // Whether this has inflated a word whose releases had no fence.
  bool is_first_inflation() const { return is_first_inflation_; }

  bool acquire_or_queue(Waiter& waiter) {
    Place place = waiter.place.load(std::memory_order_relaxed);
    if (place == Place::kEntryQueue) return false;
    if (place == Place::kWaitSet) monitor_->wait_set.remove(waiter);
    if (place == Place::kHandedLock || try_acquire_lock(object_) || take_from_absent_owner(waiter)) {
      leave(waiter);
      return true;
    }
    Monitor::Entrants& entrants = entrants_like(waiter);
    if (place == Place::kWoken) {
      // It keeps its turn.
      entrants.has_successor = false;
      entrants.queue.push_front(waiter);
      if (waiter.overtaken_since == 0) waiter.overtaken_since = monotonic_nanos();
    } else {
      entrants.queue.push_back(waiter);
    }
    waiter.place.store(Place::kEntryQueue, std::memory_order_relaxed);
    return false;
  }

  void leave(Waiter& owner) {
    if (owner.place.load(std::memory_order_relaxed) == Place::kWoken) entrants_like(owner).has_successor = false;
    if (monitor_->absent_owner == &owner) monitor_->absent_owner = nullptr;
    owner.overtaken_since = 0;
    owner.place.store(Place::kNowhere, std::memory_order_relaxed);
  }

  void release() {
    int64_t native_since = starving_since(monitor_->native), unmounted_since = starving_since(monitor_->unmounted);
    if (native_since < unmounted_since) return wake_first(monitor_->native, Place::kHandedLock);
    if (unmounted_since != kNotStarving) {
      // Somebody must be awake to take the lock back, in case the sleepers are its carriers.
      if (monitor_->native.need_successor()) wake_first(monitor_->native, Place::kWoken);
      monitor_->absent_owner = monitor_->unmounted.queue.front();
      return wake_first(monitor_->unmounted, Place::kHandedLock);
    }
    // Pairs with the acquire in try_acquire_lock(): publishes the critical section (JLS 17.4.4).
    object_->lock_word.atomic().fetch_sub(kHeldBit, std::memory_order_release);
  }

  void notify_first() {
    Waiter& waiter = *monitor_->wait_set.front();
    monitor_->wait_set.remove(waiter);
    entrants_like(waiter).queue.push_back(waiter);
    waiter.was_notified = true;
    waiter.place.store(Place::kEntryQueue, std::memory_order_relaxed);
    if (waiter.is_unmounted)
      static_cast<UnmountedWaiter&>(waiter).on_notified();
    else
      static_cast<ThreadSync&>(waiter).set_activity(Activity::kBlocked);
  }

 private:
  bool try_lock(uint32_t index) {
    Monitor& monitor = monitor_at(index);
    monitor.queue_lock.lock();
    // Relaxed: a word comes to name this monitor, or ceases to, only under its queue lock.
    uint32_t word = object_->lock_word.load_relaxed();
    return keep_if(is_inflated(word) && low_payload(word) == index, index);
  }

  bool try_inflate(uint32_t word) {
    WEFT_ASSERT(word & kThinBit);
    uint32_t index = take_monitor();
    Monitor& monitor = monitor_at(index);
    monitor.queue_lock.lock();
    monitor.low_hash = low_payload(word);
    // Pairs with load_lock_word().
    bool inflated = object_->lock_word.atomic().compare_exchange_strong(word, with_low_bits(word, index, kNoHashBit),
                                                                        std::memory_order_release);
    is_first_inflation_ = inflated && !(word & kFencedBit);
    if (!keep_if(inflated, index)) give_back_monitor(index);
    return inflated;
  }

  bool keep_if(bool is_the_objects, uint32_t index) {
    if (is_the_objects) {
      monitor_ = &monitor_at(index);
      index_ = index;
    } else {
      monitor_at(index).queue_lock.unlock();
    }
    return is_the_objects;
  }

  Monitor::Entrants& entrants_like(const Waiter& waiter) const {
    return waiter.is_unmounted ? monitor_->unmounted : monitor_->native;
  }

  static int64_t starving_since(const Monitor::Entrants& entrants) {
    int64_t since = entrants.need_successor() ? entrants.queue.front()->overtaken_since : 0;
    return since != 0 && monotonic_nanos() - since >= kPatienceNanos ? since : kNotStarving;
  }

  // The thread that would sleep may be the very carrier that the absent owner needs.
  bool take_from_absent_owner(const Waiter& taker) const {
    if (taker.is_unmounted || !monitor_->absent_owner) return false;
    std::exchange(monitor_->absent_owner, nullptr)->place.store(Place::kWoken, std::memory_order_relaxed);
    monitor_->unmounted.has_successor = true;
    return true;
  }

  void wake_first(Monitor::Entrants& entrants, Place place) {
    Waiter& waiter = *entrants.queue.front();
    entrants.queue.remove(waiter);
    entrants.has_successor = place == Place::kWoken;
    if (place == Place::kHandedLock) waiter.overtaken_since = 0;
    if (!waiter.is_unmounted) to_unpark_ = &static_cast<ThreadSync&>(waiter);
    // Pairs with the acquire in sleep_until_acquired(): frees its links, and publishes a lock that is handed over.
    waiter.place.store(place, std::memory_order_release);
    if (waiter.is_unmounted) static_cast<UnmountedWaiter&>(waiter).unblock();
  }

  bool is_idle() const {
    auto is_empty = [](const Monitor::Entrants& entrants) {
      return !entrants.queue.front() && !entrants.has_successor;
    };
    return !monitor_->wait_set.front() && is_empty(monitor_->native) && is_empty(monitor_->unmounted) &&
           !monitor_->absent_owner;
  }

  // Brings the word into line with the queues. Returns whether it has deflated the lock. Relaxed: the word hands over
  // nothing here, and as a read-modify-write the CAS passes on the release of the last owner.
  bool settle() {
    bool idle = is_idle();
    uint32_t word = object_->lock_word.load_relaxed();
    for (;;) {
      bool must_wake = false;
      for (Monitor::Entrants* entrants : {&monitor_->native, &monitor_->unmounted}) {
        if (entrants->need_successor() && is_free(word)) wake_first(*entrants, Place::kWoken);
        must_wake |= entrants->need_successor();
      }
      uint32_t wanted =
          idle ? with_low_bits(word, monitor_->low_hash, kFencedBit) : (word & ~kWakeBit) | (must_wake ? kWakeBit : 0);
      if (wanted == word || object_->lock_word.atomic().compare_exchange_weak(word, wanted, std::memory_order_relaxed))
        return idle;
    }
  }

  Ref object_;
  Monitor* monitor_ = nullptr;
  uint32_t index_ = 0;
  bool is_first_inflation_ = false;
  // After the queue lock is given up, as it may take a system call. A ThreadSync is never freed.
  ThreadSync* to_unpark_ = nullptr;
};

using IfThin = LockedMonitor::IfThin;

}  // namespace

bool acquire_or_queue(Ref object, Waiter& waiter) {
  {
    LockedMonitor monitor(object, IfThin::kInflate);
    if (monitor.acquire_or_queue(waiter)) return true;
    if (!monitor.is_first_inflation() || !has_process_barrier()) return false;
  }
  process_barrier();
  wake_successors(object);
  return false;
}

bool has_absent_owner(Ref object) {
  LockedMonitor monitor(object, IfThin::kSkip);
  return monitor && monitor->absent_owner;
}

void wake_successors(Ref object) { LockedMonitor monitor(object, IfThin::kSkip); }

uint32_t hash_of_inflated(Ref object, uint32_t low_hash) {
  LockedMonitor monitor(object, IfThin::kSkip);
  if (!monitor) return 0;
  if (monitor->low_hash == 0) monitor->low_hash = low_hash;
  // Relaxed: the high part does not change while the lock is inflated.
  return (lock_payload(object->lock_word.load_relaxed()) & ~kLowPayloadMask) | monitor->low_hash;
}

void release_lock(Ref object) {
  while (!try_release_lock(object)) {
    if (LockedMonitor monitor{object, IfThin::kSkip}) return monitor.release();
  }
}

void leave_monitor(Ref object, Waiter& waiter) { LockedMonitor(object, IfThin::kInflate).leave(waiter); }

void join_wait_set_and_release(Ref object, Waiter& waiter) {
  LockedMonitor monitor(object, IfThin::kInflate);
  monitor->wait_set.push_back(waiter);
  waiter.was_notified = false;
  waiter.place.store(Place::kWaitSet, std::memory_order_relaxed);
  monitor.release();
}

void notify_waiters(Ref object, bool all) {
  LockedMonitor monitor(object, IfThin::kSkip);
  while (monitor && monitor->wait_set.front()) {
    monitor.notify_first();
    if (!all) return;
  }
}

}  // namespace weft
