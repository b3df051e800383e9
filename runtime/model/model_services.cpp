// A model thread's monitors, parking, children and clock.
#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "runtime/model/model_thread.h"
#include "runtime/support/exceptions.h"
#include "runtime/threading/thread_object.h"

namespace weft::model {
namespace {

constexpr std::string_view kModelledThread = "java/lang/Thread";
// So that a loop that waits for the time to pass ends.
constexpr int64_t kNanosPerClockRead = kNanosPerMilli;
// A time-out this long stands for none.
constexpr int64_t kMillisInAYear = int64_t{365} * 24 * 60 * 60 * 1000;
constexpr int64_t kNanosInAYear = kMillisInAYear * kNanosPerMilli;

constinit KnownClass carrier_thread_class("jdk/internal/misc/CarrierThread");
constinit KnownField<Ref> child_holder(kModelledThread, "holder");

int64_t bounded_nanos(int64_t millis) { return std::clamp<int64_t>(millis, 0, kMillisInAYear) * kNanosPerMilli; }

}  // namespace

Variable& ModelThread::field_of(ObjectName object, std::string_view class_name, std::string_view name, BasicType type) {
  return world_.heap.variable(self_, {world_.names.object(object), known_field_offset(class_name, name), type});
}

Variable& ModelThread::interrupt_status() {
  return field_of(thread_object_, kModelledThread, "interrupted", BasicType::kBoolean);
}

bool ModelThread::take_interrupt_status() {
  if (!read(interrupt_status(), AccessMode::kVolatile)) return false;
  write(interrupt_status(), AccessMode::kVolatile, false);
  return true;
}

// Returns the time before. Opaque, because a clock never goes back but orders nothing else.
int64_t ModelThread::pass_time(int64_t nanos) {
  if (!world_.is_clock_read) return 0;
  Variable& clock =
      world_.heap.variable(self_, {world_.names.object(world_.clock), element_offset<int64_t>(0), BasicType::kLong});
  return static_cast<int64_t>(change(clock, AccessMode::kOpaque, AccessMode::kOpaque,
                                     {.kind = UpdateKind::kAdd, .operand = static_cast<Value>(nanos)}));
}

int64_t ModelThread::read_time() {
  if (!std::exchange(world_.is_clock_read, true)) world_.heap.revise();
  return pass_time(kNanosPerClockRead);
}

void ModelThread::act_on_monitor(Variable& monitor, ActionKind kind) {
  if (is_alone()) return;
  world_.heap.note_use(monitor, id_, true, true);
  if (!monitor.is_shared) return;
  note_escape(monitor.object);
  perform({.kind = kind, .location = monitor.location});
}

void ModelThread::enter_monitor(Thread& self, Ref object) {
  if (is_unobserved()) return Observer::enter_monitor(self, object);
  progress_ = 0;
  Variable& monitor = world_.heap.monitor(self, object);
  if (held_monitors_[monitor.location]++ == 0) act_on_monitor(monitor, ActionKind::kLock);
}

bool ModelThread::exit_monitor(Thread& self, Ref object) {
  if (is_inside_vm()) return Observer::exit_monitor(self, object);
  progress_ = 0;
  Variable& monitor = world_.heap.monitor(self, object);
  auto held = held_monitors_.find(monitor.location);
  if (held == held_monitors_.end()) return false;
  if (--held->second != 0) return true;
  held_monitors_.erase(held);
  act_on_monitor(monitor, ActionKind::kUnlock);
  return true;
}

// The library's own waits are all in loops, where a spurious wake-up would only multiply states.
Result<> ModelThread::wait(Variable& monitor, int64_t millis) {
  if (take_interrupt_status()) return throw_new(self_, kInterruptedException);
  world_.heap.share(monitor);
  act_on_monitor(monitor, ActionKind::kWait);
  Value reason = perform({.kind = ActionKind::kWake,
                          .may_time_out = millis != 0 && millis < kMillisInAYear,
                          .may_wake_spuriously = is_called_by_application(self_, "java/lang/Object"),
                          .location = monitor.location});
  act_on_monitor(monitor, ActionKind::kLock);
  if (reason == kTimedOut) pass_time(bounded_nanos(millis));
  if (reason != kNotified && take_interrupt_status()) return throw_new(self_, kInterruptedException);
  return {};
}

void ModelThread::park(bool is_absolute, int64_t time) {
  int64_t nanos = is_absolute ? bounded_nanos(time - (world_.first_epoch_nanos + read_time()) / kNanosPerMilli) : time;
  bool is_timed = (is_absolute || time != 0) && nanos < kNanosInAYear;
  bool is_interrupted = read(interrupt_status(), AccessMode::kVolatile);
  Value reason =
      perform({.kind = ActionKind::kPark,
               .may_time_out = is_timed || is_interrupted,
               .may_wake_spuriously = is_called_by_application(self_, "java/util/concurrent/locks/LockSupport")});
  if (reason == kTimedOut && !is_interrupted) pass_time(std::max<int64_t>(nanos, 0));
}

Result<> ModelThread::sleep(int64_t nanos) {
  pass_time(std::min(nanos, kNanosInAYear));
  if (nanos >= kNanosInAYear) {
    if (is_alone()) finish(ActionKind::kSpin);
    world_.heap.share(interrupt_status());
    while (!read(interrupt_status(), AccessMode::kVolatile)) progress_ = 0;
  }
  return take_interrupt_status() ? throw_message(self_, kInterruptedException, "sleep interrupted") : Result<>();
}

// A null `runner` makes it terminated.
void ModelThread::set_liveness(ObjectName thread_object, const ModelThread* runner) {
  ObjectName holder = world_.names.name_of(self_, child_holder.get(world_.names.object(thread_object)));
  write(field_of(holder, "java/lang/Thread$FieldHolder", "threadStatus", BasicType::kInt), AccessMode::kVolatile,
        static_cast<Value>(runner ? ThreadStatus::kRunnable : ThreadStatus::kTerminated));
  write(field_of(thread_object, kModelledThread, "eetop", BasicType::kLong), AccessMode::kVolatile,
        runner ? to_slot(&sync_of(runner->self_)) : 0);
}

void ModelThread::start_child(Ref thread_object) {
  if (is_alone()) give_up("it starts a thread outside its actors");
  if (carrier_thread_class.is_instance(thread_object)) give_up("it starts a virtual thread");
  ModelThread* child = world_.thread_for(self_, world_.names.name_of(self_, thread_object));
  if (!child) give_up("it starts too many threads");
  note_escape(child->thread_object());
  set_liveness(child->thread_object(), child);
  perform({.kind = ActionKind::kStart, .location = child->id()});
}

void ModelThread::on_thread_end(Thread& self) {
  enter_monitor(self, self.carrier_object);
  set_liveness(thread_object_, nullptr);
  act_on_monitor(world_.heap.monitor(self, self.carrier_object), ActionKind::kNotifyAll);
  WEFT_CHECK(exit_monitor(self, self.carrier_object));
}

void ModelThread::signal(Ref thread_object, ActionKind kind) {
  ObjectName name = world_.names.name_of(self_, thread_object);
  if (is_alone() || name == 0 ||
      !read(field_of(name, kModelledThread, "eetop", BasicType::kLong), AccessMode::kVolatile))
    return;
  auto target = std::ranges::find(world_.threads, name, &ModelThread::thread_object);
  if (target == world_.threads.end()) give_up("it wakes a thread that its actors did not start");
  perform({.kind = kind, .location = (*target)->id()});
}

Slot ModelThread::serve(Thread& self, Service service, Slot* arguments, FunctionRef<Slot()> as_usual) {
  if (is_unobserved()) return as_usual();
  progress_ = 0;
  Ref first = from_slot<Ref>(arguments[0]);
  switch (service) {
    case Service::kWait:
    case Service::kNotify:
    case Service::kNotifyAll: {
      Variable& monitor = world_.heap.monitor(self, first);
      if (!held_monitors_.contains(monitor.location)) return as_usual();  // It throws.
      if (service == Service::kWait)
        static_cast<void>(wait(monitor, from_slot<int64_t>(arguments[-1])));
      else
        act_on_monitor(monitor, service == Service::kNotify ? ActionKind::kNotify : ActionKind::kNotifyAll);
      return 0;
    }
    case Service::kHoldsLock:
      return first ? held_monitors_.contains(world_.heap.monitor(self, first).location) : as_usual();
    case Service::kPark: park(from_slot<bool>(arguments[-1]), from_slot<int64_t>(arguments[-2])); return 0;
    case Service::kUnpark: signal(from_slot<Ref>(arguments[-1]), ActionKind::kUnpark); return 0;
    case Service::kInterrupt: signal(first, ActionKind::kInterrupt); return 0;
    case Service::kStart: start_child(first); return 0;
    case Service::kSleep: static_cast<void>(sleep(from_slot<int64_t>(arguments[0]))); return 0;
    case Service::kYield: return 0;
    case Service::kIdentityHash: {
      ObjectName name = world_.names.find(self, first);
      return world_.names.is_old(name) ? as_usual() : to_slot(world_.names.identity_hash_of_new(name));
    }
    case Service::kNanoTime: return to_slot(world_.first_nanos + read_time());
    case Service::kCurrentTimeMillis: return to_slot((world_.first_epoch_nanos + read_time()) / kNanosPerMilli);
    case Service::kNanoTimeAdjustment:
      return to_slot(world_.first_epoch_nanos + read_time() - from_slot<int64_t>(arguments[0]) * kNanosPerSecond);
  }
  fatal("unknown service");
}

}  // namespace weft::model
