// Who holds, enters and waits on each monitor of an explored program. Nothing here reaches a safepoint.
//
// A platform thread, or a pinned virtual one, is let in by the scheduler as soon as the monitor is free. Any other
// virtual thread unmounts. Each release unblocks one of those, which takes the lock or else queues behind a later
// release.
#pragma once

#include <unordered_map>
#include <vector>

#include "memory_model/action.h"
#include "runtime/exploration/scheduler.h"
#include "sync/unmounted.h"

namespace weft::exploration {

// A virtual thread's id, or the complement of the scheduler's number for a platform thread. Never 0.
using ThreadIdentity = int64_t;

// Of a thread that is entering a monitor or is in Object.wait, from join() or begin_wait() until try_to_grant()
// succeeds.
struct MonitorClaim {
  ThreadIdentity thread;
  model::Location monitor;
  UnmountedWaiter* unmounted = nullptr;
  uint32_t depth = 1;
  bool is_waiting = false, was_notified = false, is_queued = false;
};

class ExploredMonitors {
 public:
  explicit ExploredMonitors(Scheduler& scheduler) : scheduler_(scheduler) {}

  // 0 if it is free.
  ThreadIdentity owner_of(model::Location monitor) const;
  bool try_to_enter(ThreadIdentity thread, model::Location monitor);
  // For the owner. Returns whether the monitor is free.
  bool exit(model::Location monitor);

  void join(const MonitorClaim& claim) { ++in_use_[claim.monitor].claims; }
  void begin_wait(MonitorClaim& claim);
  // For the claim's own thread. It ends the wait, and queues an unmounted thread that cannot have the lock.
  bool try_to_grant(MonitorClaim& claim);
  // Whether the owner is in turn kept out by this thread, directly or through others.
  bool is_in_cycle(const MonitorClaim& claim) const;

  size_t count_waiters(model::Location monitor) const { return in_use_.at(monitor).waiters.size(); }
  // Waiters are numbered from 0 for the one that has waited longest.
  ThreadIdentity waiter_at(model::Location monitor, size_t waiter) const {
    return in_use_.at(monitor).waiters[waiter]->thread;
  }
  void notify(model::Location monitor, size_t waiter);

  // The claims that have no stack to live on.
  std::unordered_map<ThreadIdentity, MonitorClaim> unmounted_claims;

 private:
  struct Monitor {
    ThreadIdentity owner = 0;
    uint32_t depth = 0, claims = 0;
    std::vector<MonitorClaim*> waiters, unmounted_entrants;
  };

  void release(model::Location location, Monitor& monitor);

  Scheduler& scheduler_;
  std::unordered_map<model::Location, Monitor> in_use_;
  std::unordered_map<ThreadIdentity, model::Location> refused_;
};

}  // namespace weft::exploration
