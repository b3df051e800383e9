#pragma once

#include <atomic>
#include <cstdint>

namespace weft {

// A thread's place in the queues of a monitor. Private to sync/, and changed under that monitor's queue lock.
struct Waiter {
  enum class Place : uint8_t {
    kNowhere,
    kWaitSet,
    kEntryQueue,
    kWoken,       // Taken off the entry queue, to compete for the lock.
    kHandedLock,  // Taken off it as the new owner.
  };

  explicit Waiter(bool unmounted) : is_unmounted(unmounted) {}

  Waiter* next = nullptr;
  Waiter* previous = nullptr;
  // When it was first woken and then found the lock taken, or 0.
  int64_t overtaken_since = 0;
  std::atomic<Place> place = Place::kNowhere;
  const bool is_unmounted;
  // Whether its last wait ended by a notification.
  bool was_notified = false;
};

// A ring, oldest first.
class WaiterQueue {
 public:
  Waiter* front() const { return front_; }

  void push_back(Waiter& waiter) {
    if (!front_) {
      front_ = waiter.next = waiter.previous = &waiter;
      return;
    }
    waiter.next = front_;
    waiter.previous = front_->previous;
    waiter.previous->next = front_->previous = &waiter;
  }

  void push_front(Waiter& waiter) {
    push_back(waiter);
    front_ = &waiter;
  }

  void remove(Waiter& waiter) {
    if (front_ == &waiter) front_ = waiter.next == &waiter ? nullptr : waiter.next;
    waiter.previous->next = waiter.next;
    waiter.next->previous = waiter.previous;
  }

 private:
  Waiter* front_ = nullptr;
};

}  // namespace weft
