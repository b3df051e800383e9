// An explored thread's monitors, parking and clock.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "runtime/exploration/explored_thread.h"
#include "runtime/support/exceptions.h"
#include "runtime/threading/thread_object.h"
#include "threads/stack_walk.h"

namespace weft::exploration {
namespace {

// Every run begins on 1 January 2026, an hour after the machine has.
constexpr int64_t kFirstEpochNanos = 1'767'225'600 * kNanosPerSecond, kFirstNanoTime = 3600 * kNanosPerSecond;
// So that a loop that waits for time to pass takes few steps.
constexpr int64_t kNanosPerClockRead = 10'000, kNanosPerLoneYield = 100'000;

int64_t saturated_nanos(int64_t millis) {
  return std::clamp<int64_t>(millis, 0, kNever / kNanosPerMilli) * kNanosPerMilli;
}

// Wake-ups pass knowledge on through the thread's interrupt status.
Access signals_of(Ref thread_object) {
  return {thread_object, known_field_offset("java/lang/Thread", "interrupted"), BasicType::kBoolean,
          AccessMode::kVolatile};
}

}  // namespace

// Returns whether it was a step. A safepoint.
bool ExploredThread::step_towards(Ref object) {
  has_only_plain_loads_ = false;
  if (!run_.scheduler.has_rivals() || is_private(object) || is_quiet()) return false;
  target = to_slot(object);
  is_at_application_step = is_in_application();
  run_.scheduler.step(*this);
  return true;
}

// Never 0. A virtual thread may unmount while it holds a monitor.
int64_t ExploredThread::identity() const {
  return self.current_object == self.carrier_object ? -1 - int64_t{id} : ThreadObject(self.current_object).id();
}

ExploredThread* ExploredThread::find_owner(const ExploredMonitor& monitor) const {
  for (const auto& each : run_.scheduler.threads()) {
    if (auto* thread = static_cast<ExploredThread*>(each.get()); thread->identity() == monitor.owner) return thread;
  }
  return nullptr;
}

ExploredMonitor* ExploredThread::find_own_monitor(Ref object) {
  auto found = run_.monitors.find(run_.heap.monitor(self, object).location);
  return found != run_.monitors.end() && found->second.owner == identity() ? &found->second : nullptr;
}

// The thread that closes a cycle finds it, so there is no other on the way.
bool ExploredThread::is_in_lock_cycle() const {
  const ExploredThread* thread = this;
  do thread = thread->wanted_monitor_ ? find_owner(*thread->wanted_monitor_) : nullptr;
  while (thread && thread != this);
  return thread;
}

void ExploredThread::block_and_tell(const Wait& awaited) {
  if (run_.journal.is_open() && !is_service && !awaited.is_over())
    run_.journal.add_remark(author(), awaited.describe());
  run_.scheduler.block(*this, awaited);
}

// The caller is counted among its users.
void ExploredThread::take_monitor(const Rooted& object, model::Location location, uint32_t depth) {
  ExploredMonitor& monitor = run_.monitors[location];
  if (monitor.owner != 0) {
    auto is_free = [&] { return monitor.owner == 0; };
    auto describe = [&] {
      const ExploredThread* owner = find_owner(monitor);
      return fmt::format("waits for the lock of {}{}", run_.journal.label(*Thread::current(), object.get()),
                         owner ? fmt::format(", which \"{}\" holds", name_of_thread(owner->self.current_object)) : "");
    };
    Wait entry{Activity::kBlocked, is_free, describe};
    wanted_monitor_ = &monitor;
    run_.journal.note_contention(self, object.get());
    // Other threads may keep the program going for ever.
    if (is_in_lock_cycle()) {
      wait = &entry;
      run_.journal.add_remark(author(), describe());
      run_.end_in_standstill(Standstill::kDeadlock);
    }
    block_and_tell(entry);
    wanted_monitor_ = nullptr;
  }
  --monitor.users;
  monitor.owner = identity();
  monitor.depth = depth;
  run_.history.acquire(viewer_, location);
}

void ExploredThread::give_up_monitor(model::Location location, ExploredMonitor& monitor) {
  run_.history.release(viewer_, location);
  monitor.owner = 0;
  if (monitor.users == 0)
    run_.monitors.erase(location);
  else if (monitor.users > monitor.waiters.size())
    run_.scheduler.note_change();
}

void ExploredThread::enter_monitor(Thread&, Ref object) {
  if (ExploredMonitor* held = find_own_monitor(object)) {
    ++held->depth;
    return;
  }
  Rooted kept(self, object);
  bool is_step = step_towards(object);
  model::Location location = run_.heap.monitor(self, kept.get()).location;
  ++run_.monitors[location].users;
  take_monitor(kept, location, 1);
  if (is_step && run_.journal.is_open()) run_.journal.add_monitor_use(author(is_in_application()), "locks", kept.get());
}

bool ExploredThread::exit_monitor(Thread&, Ref object) {
  ExploredMonitor* monitor = find_own_monitor(object);
  if (!monitor) return false;
  if (--monitor->depth != 0) return true;
  if (run_.journal.is_open() && run_.scheduler.has_rivals() && is_in_application())
    run_.journal.add_monitor_use(author(), "unlocks", object);
  give_up_monitor(run_.heap.monitor(self, object).location, *monitor);
  return true;
}

// The library's own waits are all in loops.
bool ExploredThread::wakes_spuriously(std::string_view called_class) {
  if (!run_.has_parted() || !model::is_called_by_application(self, called_class)) return false;
  run_.scheduler.count_step(*this);
  if (!run_.chooser.choose(*this, ChoiceKind::kSpurious)) return false;
  run_.journal.add_remark(author(), "waits, and wakes spuriously", true);
  return true;
}

void ExploredThread::receive_signals() {
  if (!run_.history.is_settled()) run_.history.load(self, viewer_, signals_of(self.carrier_object));
}

Result<> ExploredThread::wait_on(const Rooted& object, int64_t millis) {
  step_towards(object.get());
  bool is_notified = false;
  if (!is_interrupted(self)) {
    model::Location location = run_.heap.monitor(self, object.get()).location;
    ExploredMonitor& monitor = run_.monitors[location];
    uint32_t depth = monitor.depth;
    ++monitor.users;
    monitor.waiters.push_back(this);
    give_up_monitor(location, monitor);
    auto is_over = [&] { return std::ranges::count(monitor.waiters, this) == 0 || is_interrupted(self); };
    auto describe = [&] {
      if (thread_class.is_instance(object.get()))
        return fmt::format("waits for \"{}\" to end", name_of_thread(object.get()));
      return "waits to be notified on " + run_.journal.label(*Thread::current(), object.get());
    };
    if (wakes_spuriously("java/lang/Object")) {
      step_towards(object.get());
    } else {
      block_and_tell({millis == 0 ? Activity::kWaiting : Activity::kTimedWaiting, is_over, describe,
                      millis == 0 ? kNever : run_.scheduler.deadline_after(saturated_nanos(millis))});
    }
    is_notified = std::erase(monitor.waiters, this) == 0;
    take_monitor(object, location, depth);
  }
  if (is_notified || !take_interrupt(self)) return {};
  receive_signals();
  return throw_new(self, kInterruptedException);
}

void ExploredThread::notify(Ref object, bool all) {
  std::vector<ExploredThread*>& waiters = find_own_monitor(object)->waiters;
  if (run_.journal.is_open() && !self.last_frame.is_empty() && !is_quiet())
    run_.journal.add_monitor_use(author(), all ? "notifies all on" : "notifies", object);
  if (all || waiters.empty()) return waiters.clear();
  run_.scheduler.count_step(*this);
  waiters.erase(waiters.begin() +
                run_.chooser.choose(*this, ChoiceKind::kNotify, static_cast<uint32_t>(waiters.size())));
}

void ExploredThread::park(bool is_absolute, int64_t time) {
  step_towards(self.carrier_object);
  int64_t nanos = is_absolute ? saturated_nanos(time) - kFirstEpochNanos - run_.scheduler.now() : time;
  bool is_timed = is_absolute || time != 0;
  auto is_over = [&] { return has_permit_ || is_interrupted(self); };
  auto describe = [&] {
    Ref blocker = ThreadObject(self.current_object).park_blocker();
    return blocker ? "is parked on " + run_.journal.label(*Thread::current(), blocker) : "is parked";
  };
  if (is_over() || !wakes_spuriously("java/util/concurrent/locks/LockSupport")) {
    block_and_tell({is_timed ? Activity::kTimedParked : Activity::kParked, is_over, describe,
                    is_timed ? run_.scheduler.deadline_after(std::max<int64_t>(nanos, 0)) : kNever});
  }
  if (std::exchange(has_permit_, false)) receive_signals();
}

void ExploredThread::unpark(const Rooted& thread_object, std::string_view verb) {
  if (!thread_object.get()) return;
  bool is_step = step_towards(thread_object.get());
  for (const auto& each : run_.scheduler.threads()) {
    if (each->self.carrier_object != thread_object.get()) continue;
    static_cast<ExploredThread&>(*each).has_permit_ = true;
    if (!run_.history.is_settled())
      run_.history.store(self, viewer_, signals_of(thread_object.get()), is_interrupted(each->self), false);
    if (is_step && run_.journal.is_open())
      run_.journal.add_remark(author(), fmt::format("{} \"{}\"", verb, name_of_thread(thread_object.get())));
  }
}

void ExploredThread::yield() {
  has_only_plain_loads_ = false;
  uint64_t before = run_.scheduler.steps();
  run_.scheduler.step(*this, true);
  if (run_.scheduler.steps() == before + 1) run_.scheduler.pass_time(kNanosPerLoneYield);
}

Result<> ExploredThread::sleep(int64_t nanos) {
  auto is_over = [&] { return is_interrupted(self); };
  auto describe = [&] { return fmt::format("sleeps for {} ms", static_cast<double>(nanos) / kNanosPerMilli); };
  if (nanos <= 0)
    yield();
  else
    block_and_tell({Activity::kSleeping, is_over, describe, run_.scheduler.deadline_after(nanos)});
  if (!take_interrupt(self)) return {};
  receive_signals();
  return throw_message(self, kInterruptedException, "sleep interrupted");
}

int64_t ExploredThread::read_time() {
  run_.scheduler.pass_time(kNanosPerClockRead);
  return run_.scheduler.now();
}

// By the thread and its own count, so that it changes little with the schedule.
int32_t ExploredThread::hash_of(Ref object) {
  int32_t& hash = run_.identity_hashes[run_.names.name_of(self, object)];
  while (hash == 0) hash = static_cast<int32_t>(model::mix(model::mix(0, id), ++hashes_made_) >> 33);
  return hash;
}

Slot ExploredThread::serve(Thread&, Service service, Slot* arguments, FunctionRef<Slot()> as_usual) {
  auto object_at = [&](int index) { return from_slot<Ref>(arguments[-index]); };
  if (service != Service::kYield && service != Service::kHoldsLock && service != Service::kIdentityHash)
    run_.scheduler.note_change();
  switch (service) {
    case Service::kWait:
    case Service::kNotify:
    case Service::kNotifyAll:
      if (!find_own_monitor(object_at(0))) return as_usual();  // It throws.
      if (service == Service::kWait)
        static_cast<void>(wait_on(Rooted(self, object_at(0)), from_slot<int64_t>(arguments[-1])));
      else
        notify(object_at(0), service == Service::kNotifyAll);
      break;
    case Service::kHoldsLock: return object_at(0) && find_own_monitor(object_at(0)) ? 1 : as_usual();
    case Service::kPark: park(from_slot<bool>(arguments[-1]), from_slot<int64_t>(arguments[-2])); break;
    case Service::kUnpark: unpark(Rooted(self, object_at(1)), "unparks"); break;
    case Service::kInterrupt: unpark(Rooted(self, object_at(0)), "interrupts"); break;
    case Service::kStart: static_cast<void>(start(Rooted(self, object_at(0)))); break;
    case Service::kSleep: static_cast<void>(sleep(from_slot<int64_t>(arguments[0]))); break;
    case Service::kYield: yield(); return 0;
    case Service::kIdentityHash: return object_at(0) ? to_slot(hash_of(object_at(0))) : 0;
    case Service::kNanoTime: return to_slot(kFirstNanoTime + read_time());
    case Service::kCurrentTimeMillis: return to_slot((kFirstEpochNanos + read_time()) / kNanosPerMilli);
    case Service::kNanoTimeAdjustment:
      return to_slot(kFirstEpochNanos + read_time() - from_slot<int64_t>(arguments[0]) * kNanosPerSecond);
  }
  // Other threads may have run since the count above.
  run_.scheduler.note_change();
  return 0;
}

}  // namespace weft::exploration
