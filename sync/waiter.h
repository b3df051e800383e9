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

}  // namespace weft
