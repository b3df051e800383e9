#include "runtime/exploration/explored_monitors.h"

#include <utility>

namespace weft::exploration {

ThreadIdentity ExploredMonitors::owner_of(model::Location monitor) const {
  auto found = in_use_.find(monitor);
  return found == in_use_.end() ? 0 : found->second.owner;
}

bool ExploredMonitors::try_to_enter(ThreadIdentity thread, model::Location location) {
  Monitor& monitor = in_use_[location];
  if (monitor.owner != 0 && monitor.owner != thread) return false;
  monitor.owner = thread;
  ++monitor.depth;
  return true;
}

bool ExploredMonitors::exit(model::Location location) {
  Monitor& monitor = in_use_.at(location);
  if (--monitor.depth != 0) return false;
  release(location, monitor);
  return true;
}

void ExploredMonitors::release(model::Location location, Monitor& monitor) {
  monitor.owner = 0;
  // The owner's loop may be all that keeps them out.
  if (monitor.claims > monitor.waiters.size()) {
    scheduler_.note_change();
    scheduler_.note_company();
  }
  if (auto& entrants = monitor.unmounted_entrants; !entrants.empty()) {
    entrants.front()->is_queued = false;
    entrants.front()->unmounted->unblock();
    entrants.erase(entrants.begin());
  }
  if (monitor.claims == 0) in_use_.erase(location);
}

void ExploredMonitors::begin_wait(MonitorClaim& claim) {
  join(claim);
  Monitor& monitor = in_use_.at(claim.monitor);
  claim.depth = std::exchange(monitor.depth, 0);
  claim.is_waiting = true;
  monitor.waiters.push_back(&claim);
  release(claim.monitor, monitor);
}

bool ExploredMonitors::try_to_grant(MonitorClaim& claim) {
  Monitor& monitor = in_use_.at(claim.monitor);
  if (std::exchange(claim.is_waiting, false)) std::erase(monitor.waiters, &claim);
  if (monitor.owner != 0) {
    refused_[claim.thread] = claim.monitor;
    if (claim.unmounted && !std::exchange(claim.is_queued, true)) monitor.unmounted_entrants.push_back(&claim);
    return false;
  }
  refused_.erase(claim.thread);
  if (claim.is_queued) std::erase(monitor.unmounted_entrants, &claim);
  --monitor.claims;
  monitor.owner = claim.thread;
  monitor.depth = claim.depth;
  return true;
}

// The thread that closes a cycle finds it, so there is no other on the way.
bool ExploredMonitors::is_in_cycle(const MonitorClaim& claim) const {
  for (ThreadIdentity owner = owner_of(claim.monitor); owner != claim.thread;) {
    auto wanted = refused_.find(owner);
    if (wanted == refused_.end()) return false;
    owner = owner_of(wanted->second);
  }
  return true;
}

void ExploredMonitors::notify(model::Location location, size_t waiter) {
  Monitor& monitor = in_use_.at(location);
  MonitorClaim& claim = *monitor.waiters[waiter];
  monitor.waiters.erase(monitor.waiters.begin() + static_cast<ptrdiff_t>(waiter));
  claim.is_waiting = false;
  claim.was_notified = true;
  scheduler_.note_company();
  if (!claim.unmounted) return;
  claim.is_queued = claim.unmounted->was_notified = true;
  claim.unmounted->on_notified();
  monitor.unmounted_entrants.push_back(&claim);
}

}  // namespace weft::exploration
