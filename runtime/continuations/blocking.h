// Virtual threads that unmount to enter a monitor or to wait on one.
//
// The frames are frozen first, as that can fail, and only then does the thread join a queue of the monitor. Each time
// the library mounts it, it asks the monitor again, and its frames are thawed only once it has the lock. So blocking a
// second time needs no memory, and a spurious wake-up is harmless.
#pragma once

#include <optional>

#include "runtime/continuations/waiter_roots.h"
#include "sync/locking.h"
#include "sync/unmounted.h"
#include "threads/continuation_entry.h"

namespace weft {

class BlockedThread final : public UnmountedWaiter {
 public:
  // With a timeout for Object.wait, which is 0 if there is none.
  BlockedThread(WaiterRoots roots, std::optional<int64_t> wait_millis) : roots_(roots), wait_millis_(wait_millis) {}
  ~BlockedThread() { roots_.give_back(); }

  // For the thread itself. True if it has the lock. Otherwise it is queued, and its state tells the library why it
  // unmounts. No safepoint.
  bool try_to_go_on(Thread& self);
  bool is_in_wait() const { return wait_millis_.has_value(); }
  Ref object() const { return roots_.object(); }

 private:
  void on_notified() override;
  void unblock() override;

  WaiterRoots roots_;
  std::optional<int64_t> wait_millis_;
  bool has_begun_wait_ = false;
};

// As monitor_enter(), for an interpreted frame. True if it has frozen the frames instead: the caller must go to
// weft_go_on_frozen before any safepoint.
[[nodiscard]] bool monitor_enter_or_freeze(Thread& self, Ref object);
// The same for the slow path of compiled code, which it makes return there.
void monitor_enter_in_continuation(Thread& self, Ref object);
// The same for the builtin Object.wait0, whose frame holds `object`. If false, the caller waits on the carrier.
// A safepoint.
[[nodiscard]] bool freeze_to_wait(Thread& self, Ref object, int64_t millis);

// For an observer that keeps the monitors itself, and has found this one taken. The newest frame is saved as for
// Observer::enter_monitor(), whose caller then finds has_frozen_to_enter(). A safepoint.
[[nodiscard]] bool freeze_to_enter(Thread& self, const Rooted& object);
inline bool has_frozen_to_enter(const Thread& self) { return self.continuation && self.continuation->blocked; }

}  // namespace weft
