// An explored thread's monitors, parking and clock.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "gc/global_handles.h"
#include "runtime/continuations/blocking.h"
#include "runtime/exploration/explored_thread.h"
#include "runtime/exploration/thread_report.h"
#include "runtime/threading/thread_object.h"

namespace weft::exploration {
namespace {

// Every run begins on 1 January 2026, an hour after the machine has.
constexpr model::FirstTime kFirstTime{3600 * kNanosPerSecond, 1'767'225'600 * kNanosPerSecond};
// So that a loop that waits for time to pass takes few steps.
constexpr int64_t kNanosPerClockRead = 10'000, kNanosPerLoneYield = 100'000;

// Wake-ups pass knowledge on through the thread's interrupt status.
Access signals_of(Ref thread_object) {
  return {thread_object, known_field_offset("java/lang/Thread", "interrupted"), BasicType::kBoolean,
          AccessMode::kVolatile};
}

}  // namespace

// Returns whether it was a step. A safepoint.
bool ExploredThread::step_towards(Ref object) {
  has_only_plain_loads_ = false;
  if (!wants_plain_loads || !run_.scheduler.has_rivals() || private_objects_.contains(object) || is_quiet())
    return false;
  aim_at(object, 0, is_in_application());
  step();
  return true;
}

// A virtual thread may unmount while it holds a monitor.
ThreadIdentity ExploredThread::identity() const {
  return self.current_object == self.carrier_object ? ~int64_t{id} : ThreadObject(self.current_object).id();
}

void ExploredThread::on_new_current_thread(Thread&, Ref) {
  if (run_.is_forked() || identity() < 0) return;
  if (Ref*& handle = run_.virtual_threads[identity()]; !handle) handle = new_weak_handle(self.current_object);
}

bool ExploredThread::try_to_take(MonitorClaim& claim) {
  if (run_.monitors.try_to_grant(claim)) {
    run_.history.acquire(viewer_, claim.monitor);
    return true;
  }
  // Other threads may keep the program going for ever.
  if (run_.monitors.is_in_cycle(claim)) {
    auto is_over = [] { return false; };
    auto describe = [&] { return describe_claim(run_, claim); };
    Wait entry{Activity::kBlocked, is_over, describe};
    wait = &entry;
    run_.end_in_standstill(Standstill::kDeadlock);
  }
  return false;
}

void ExploredThread::await_monitor(MonitorClaim& claim) {
  auto is_free = [&] { return run_.monitors.owner_of(claim.monitor) == 0; };
  auto describe = [&] { return describe_claim(run_, claim); };
  while (!try_to_take(claim)) block({Activity::kBlocked, is_free, describe});
}

void ExploredThread::tell_of_claim(const MonitorClaim& claim) {
  if (run_.journal.is_open() && !is_service) run_.journal.add_remark(author(), describe_claim(run_, claim));
}

MonitorClaim& ExploredThread::keep_while_unmounted(MonitorClaim claim) {
  claim.unmounted = self.continuation->blocked;
  return run_.monitors.unmounted_claims[claim.thread] = claim;
}

bool ExploredThread::enter_or_queue(Thread&) {
  if (!try_to_take(run_.monitors.unmounted_claims.at(identity()))) return false;
  run_.monitors.unmounted_claims.erase(identity());
  return true;
}

void ExploredThread::enter_monitor(Thread&, Ref object) {
  MonitorClaim claim{identity(), monitor_of(object)};
  Rooted kept(self, object);
  bool is_step = run_.monitors.owner_of(claim.monitor) != claim.thread && step_towards(object);
  if (run_.monitors.try_to_enter(claim.thread, claim.monitor)) {
    run_.history.acquire(viewer_, claim.monitor);
  } else {
    run_.journal.note_contention(self, kept.get());
    tell_of_claim(claim);
    run_.monitors.join(claim);
    // A thread that closes a cycle keeps its frames, to be shown with them.
    if (!run_.monitors.is_in_cycle(claim) && freeze_to_enter(self, kept)) {
      keep_while_unmounted(claim);
      return;
    }
    await_monitor(claim);
  }
  if (is_step && run_.journal.is_open()) run_.journal.add_monitor_use(author(is_in_application()), "locks", kept.get());
}

bool ExploredThread::exit_monitor(Thread&, Ref object) {
  model::Location monitor = monitor_of(object);
  if (run_.monitors.owner_of(monitor) != identity()) return false;
  if (!run_.monitors.exit(monitor)) return true;
  if (run_.journal.is_open() && wants_plain_loads && run_.scheduler.has_rivals() && is_in_application())
    run_.journal.add_monitor_use(author(), "unlocks", object);
  run_.history.release(viewer_, monitor);
  return true;
}

bool ExploredThread::holds_monitor(Ref object) { return run_.monitors.owner_of(monitor_of(object)) == identity(); }

bool ExploredThread::wakes_spuriously() {
  if (!run_.has_parted()) return false;
  run_.scheduler.count_step(*this);
  if (!run_.chooser.choose(*this, ChoiceKind::kSpurious)) return false;
  run_.journal.add_remark(author(), "waits, and wakes spuriously", true);
  return true;
}

void ExploredThread::receive_signals() {
  if (!run_.history.is_settled()) run_.history.load(self, viewer_, signals_of(self.carrier_object));
}

bool ExploredThread::take_interrupt_status() {
  if (!take_interrupt(self)) return false;
  receive_signals();
  return true;
}

bool ExploredThread::await_notification(const Rooted& object, int64_t time_out) {
  MonitorClaim claim{.thread = identity(), .monitor = monitor_of(object.get()), .is_waiting = true};
  bool is_spurious = may_wait_in_vain(self) && wakes_spuriously(), is_timed = time_out != model::kNoTimeOut;
  if (!is_spurious) tell_of_claim(claim);
  run_.history.release(viewer_, claim.monitor);
  if (!is_spurious && freeze_to_wait(self, object.get(), is_timed ? time_out / kNanosPerMilli : 0)) {
    run_.monitors.begin_wait(keep_while_unmounted(claim));
    return true;  // Whoever thaws it looks at the interrupt status.
  }
  run_.monitors.begin_wait(claim);
  auto is_over = [&] { return claim.was_notified || is_interrupted(self); };
  auto describe = [&] { return describe_claim(run_, claim); };
  if (is_spurious)
    step_towards(object.get());
  else
    block({is_timed ? Activity::kTimedWaiting : Activity::kWaiting, is_over, describe,
           run_.scheduler.deadline_after(time_out)});
  await_monitor(claim);
  return claim.was_notified;
}

void ExploredThread::notify(Ref object, bool all) {
  model::Location monitor = monitor_of(object);
  auto waiters = static_cast<uint32_t>(run_.monitors.count_waiters(monitor));
  if (run_.journal.is_open() && !self.last_frame.is_empty() && !is_quiet()) {
    run_.journal.add_monitor_use(author(), all ? "notifies all on" : "notifies", object,
                                 waiters == 0 ? ", where no thread waits" : "");
  }
  if (all) {
    while (waiters > 0) run_.monitors.notify(monitor, --waiters);
  } else if (waiters > 0) {
    run_.scheduler.count_step(*this);
    uint32_t chosen = run_.chooser.choose(*this, ChoiceKind::kNotify, waiters);
    if (waiters > 1 && run_.journal.is_open())
      run_.journal.add_remark(author(), describe_choice_of_waiter(run_, monitor, chosen), chosen != 0);
    run_.monitors.notify(monitor, chosen);
  }
}

void ExploredThread::park(int64_t time_out) {
  step_towards(self.carrier_object);
  auto is_over = [&] { return has_permit_ || is_interrupted(self); };
  auto describe = [&] { return describe_parking(run_, self.current_object); };
  if (is_over() || !may_park_in_vain(self) || !wakes_spuriously()) {
    block_and_tell({time_out != model::kNoTimeOut ? Activity::kTimedParked : Activity::kParked, is_over, describe,
                    run_.scheduler.deadline_after(time_out)});
  }
  if (std::exchange(has_permit_, false)) receive_signals();
}

void ExploredThread::wake(const Rooted& thread_object, bool interrupts) {
  step_towards(thread_object.get());
  for (const auto& each : run_.scheduler.threads()) {
    if (each->self.carrier_object != thread_object.get()) continue;
    static_cast<ExploredThread&>(*each).has_permit_ = true;
    run_.scheduler.note_company();
    if (!run_.history.is_settled())
      run_.history.store(self, viewer_, signals_of(thread_object.get()), is_interrupted(each->self), false);
    if (run_.journal.is_open() && !each->is_service && !is_quiet()) {
      run_.journal.add_remark(author(), fmt::format("{} \"{}\"", interrupts ? "interrupts" : "unparks",
                                                    name_of_thread(thread_object.get())));
    }
  }
}

void ExploredThread::yield() {
  has_only_plain_loads_ = false;
  uint64_t before = run_.scheduler.steps();
  step(true);
  if (run_.scheduler.steps() == before + 1) run_.scheduler.pass_time(kNanosPerLoneYield);
}

void ExploredThread::sleep(int64_t time_out) {
  if (time_out == 0) return yield();
  auto is_over = [&] { return is_interrupted(self); };
  auto describe = [&] { return fmt::format("sleeps for {} ms", static_cast<double>(time_out) / kNanosPerMilli); };
  block_and_tell({Activity::kSleeping, is_over, describe, run_.scheduler.deadline_after(time_out)});
}

// How often class loading reads the clock depends on the class path.
int64_t ExploredThread::read_time() {
  if (!is_quiet()) run_.scheduler.pass_time(kNanosPerClockRead);
  return run_.scheduler.now();
}

// By the thread and its own count, so that it changes little with the schedule, and not at all with the machinery's
// work.
Slot ExploredThread::identity_hash_of(Ref object, FunctionRef<Slot()>) {
  int32_t& hash = run_.identity_hashes[run_.names.name_of(self, object)];
  while (hash == 0) {
    size_t series = !run_.has_entered_application ? 0 : is_quiet() ? 1 : 2;
    hash = static_cast<int32_t>(model::mix(model::mix(model::mix(0, id), series), ++hashes_made_[series]) >> 33);
  }
  return to_slot(hash);
}

Slot ExploredThread::serve(Thread&, Service service, Slot* arguments, FunctionRef<Slot()> as_usual) {
  bool changes = service != Service::kYield && service != Service::kHoldsLock && service != Service::kIdentityHash;
  // An interrupt may come just before the wait looks for one.
  if (service == Service::kWait) step_towards(from_slot<Ref>(arguments[0]));
  if (changes) run_.scheduler.note_change();
  Slot result = provide(self, service, arguments, as_usual, kFirstTime);
  // Other threads may have run since the count above.
  if (changes) run_.scheduler.note_change();
  decide_on_attention();
  return result;
}

}  // namespace weft::exploration
