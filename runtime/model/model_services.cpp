// A model thread's monitors, parking, children and clock.
#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "runtime/model/model_thread.h"
#include "runtime/threading/thread_object.h"

namespace weft::model {
namespace {

constexpr std::string_view kModelledThread = "java/lang/Thread";
// So that a loop that waits for the time to pass ends.
constexpr int64_t kNanosPerClockRead = kNanosPerMilli;

constinit KnownClass carrier_thread_class("jdk/internal/misc/CarrierThread");
constinit KnownField<Ref> child_holder(kModelledThread, "holder");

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

bool ModelThread::holds_monitor(Ref object) {
  return held_monitors_.contains(world_.heap.monitor(self_, object).location);
}

bool ModelThread::await_notification(const Rooted& object, int64_t time_out) {
  Variable& monitor = world_.heap.monitor(self_, object.get());
  world_.heap.share(monitor);
  act_on_monitor(monitor, ActionKind::kWait);
  Value reason = perform({.kind = ActionKind::kWake,
                          .may_time_out = time_out != kNoTimeOut,
                          .may_wake_spuriously = may_wait_in_vain(self_),
                          .location = monitor.location});
  act_on_monitor(monitor, ActionKind::kLock);
  if (reason == kTimedOut) pass_time(time_out);
  return reason == kNotified;
}

void ModelThread::notify(Ref object, bool all) {
  act_on_monitor(world_.heap.monitor(self_, object), all ? ActionKind::kNotifyAll : ActionKind::kNotify);
}

void ModelThread::park(int64_t time_out) {
  bool is_interrupted = read(interrupt_status(), AccessMode::kVolatile);
  Value reason = perform({.kind = ActionKind::kPark,
                          .may_time_out = time_out != kNoTimeOut || is_interrupted,
                          .may_wake_spuriously = may_park_in_vain(self_)});
  if (reason == kTimedOut && !is_interrupted) pass_time(time_out);
}

void ModelThread::sleep(int64_t time_out) {
  pass_time(time_out);
  if (time_out != kNoTimeOut) return;
  if (is_alone()) finish(ActionKind::kSpin);
  world_.heap.share(interrupt_status());
  while (!read(interrupt_status(), AccessMode::kVolatile)) progress_ = 0;
}

// A null `runner` makes it terminated.
void ModelThread::set_liveness(ObjectName thread_object, const ModelThread* runner) {
  ObjectName holder = world_.names.name_of(self_, child_holder.get(world_.names.object(thread_object)));
  write(field_of(holder, "java/lang/Thread$FieldHolder", "threadStatus", BasicType::kInt), AccessMode::kVolatile,
        static_cast<Value>(runner ? ThreadStatus::kRunnable : ThreadStatus::kTerminated));
  write(field_of(thread_object, kModelledThread, "eetop", BasicType::kLong), AccessMode::kVolatile,
        runner ? to_slot(&sync_of(runner->self_)) : 0);
}

Result<> ModelThread::start_child(const Rooted& thread_object) {
  if (is_alone()) give_up("it starts a thread outside its actors");
  if (carrier_thread_class.is_instance(thread_object.get())) give_up("it starts a virtual thread");
  ModelThread* child = world_.thread_for(self_, world_.names.name_of(self_, thread_object.get()));
  if (!child) give_up("it starts too many threads");
  note_escape(child->thread_object());
  set_liveness(child->thread_object(), child);
  perform({.kind = ActionKind::kStart, .location = child->id()});
  return {};
}

void ModelThread::on_thread_end(Thread& self) {
  enter_monitor(self, self.carrier_object);
  set_liveness(thread_object_, nullptr);
  notify(self.carrier_object, true);
  WEFT_CHECK(exit_monitor(self, self.carrier_object));
}

void ModelThread::wake(const Rooted& thread_object, bool interrupts) {
  ObjectName name = world_.names.name_of(self_, thread_object.get());
  if (is_alone() || !read(field_of(name, kModelledThread, "eetop", BasicType::kLong), AccessMode::kVolatile)) return;
  auto target = std::ranges::find(world_.threads, name, &ModelThread::thread_object);
  if (target == world_.threads.end()) give_up("it wakes a thread that its actors did not start");
  perform({.kind = interrupts ? ActionKind::kInterrupt : ActionKind::kUnpark, .location = (*target)->id()});
}

Slot ModelThread::identity_hash_of(Ref object, FunctionRef<Slot()> as_usual) {
  ObjectName name = world_.names.find(self_, object);
  return world_.names.is_old(name) ? as_usual() : to_slot(world_.names.identity_hash_of_new(name));
}

Slot ModelThread::serve(Thread& self, Service service, Slot* arguments, FunctionRef<Slot()> as_usual) {
  if (is_unobserved()) return as_usual();
  progress_ = 0;
  return provide(self, service, arguments, as_usual, world_.first_time);
}

}  // namespace weft::model
