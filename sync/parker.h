#pragma once

#include <atomic>
#include <cstdint>

#include "base/futex.h"
#include "sync/spinning.h"
#include "threads/thread.h"

namespace weft {

// A permit that one thread waits for and any thread grants. Monitors, Object.wait, sleep and LockSupport all block
// here.
class Parker {
 public:
  // Takes the permit, sleeping in a safe region until there is one. False if the deadline came first. A safepoint.
  // With an account it may spin first.
  bool park(Thread& self, Deadline deadline = Deadline::never(), SpinAccount* account = nullptr);
  // Takes the permit if it is there.
  bool try_take();
  // Permits do not add up. No safepoint, and the caller need not be attached.
  void unpark();

 private:
  enum : uint32_t { kEmpty, kPermit, kSleeping };

  bool sleep(Deadline deadline);
  void let_waker_get_ahead(Spin& spin) const;

  std::atomic<uint32_t> state_ = kEmpty;
  // Who gave the last permit, or null. Relaxed: it only guides, and is never freed.
  std::atomic<const ThreadSync*> waker_ = nullptr;
};

}  // namespace weft
