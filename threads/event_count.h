#pragma once

#include <atomic>
#include <cstdint>

#include "base/futex.h"

namespace weft {

// Lets threads sleep until a condition that is kept elsewhere may have changed. A sleeper takes a ticket, tests its
// condition and then waits with the ticket; whoever changes the condition notifies afterwards.
class EventCount {
 public:
  // Pairs with notify_all(): if the ticket includes a notification, the test that follows sees its cause.
  uint32_t ticket() const { return count_.load(std::memory_order_acquire); }

  // Sequentially consistent with notify_all(): that sees the sleeper, or else the kernel sees the new count.
  void wait(uint32_t ticket, Deadline deadline = Deadline::never()) {
    sleepers_.fetch_add(1, std::memory_order_seq_cst);
    futex_wait(count_, ticket, deadline);
    sleepers_.fetch_sub(1, std::memory_order_relaxed);
  }

  void notify_all() {
    count_.fetch_add(1, std::memory_order_seq_cst);
    if (sleepers_.load(std::memory_order_seq_cst) != 0) futex_wake_all(count_);
  }

 private:
  std::atomic<uint32_t> count_ = 0;
  std::atomic<uint32_t> sleepers_ = 0;
};

}  // namespace weft
