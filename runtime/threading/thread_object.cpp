#include "runtime/threading/thread_object.h"

#include <algorithm>

namespace weft {
namespace {

constexpr std::string_view kThreadName = "java/lang/Thread", kHolderName = "java/lang/Thread$FieldHolder";

constinit KnownField<int64_t, AccessMode::kVolatile> eetop_field(kThreadName, "eetop");
constinit KnownField<int64_t> tid_field(kThreadName, "tid");
constinit KnownField<Ref, AccessMode::kVolatile> thread_name_field(kThreadName, "name");
constinit KnownField<bool, AccessMode::kVolatile> interrupted_field(kThreadName, "interrupted");
constinit KnownField<Ref, AccessMode::kVolatile> park_blocker_field(kThreadName, "parkBlocker");
constinit KnownField<Ref> bindings_field(kThreadName, "scopedValueBindings");
constinit KnownField<Ref> holder_field(kThreadName, "holder");
constinit KnownField<int64_t> stack_size_field(kHolderName, "stackSize");
constinit KnownField<int32_t, AccessMode::kVolatile> priority_field(kHolderName, "priority");
constinit KnownField<bool, AccessMode::kVolatile> daemon_field(kHolderName, "daemon");
// Release is all that its readers can tell from volatile, and it is written twice for every park.
constinit KnownField<int32_t, AccessMode::kAcquireRelease> status_field(kHolderName, "threadStatus");
constinit KnownClass base_virtual_thread("java/lang/BaseVirtualThread");

}  // namespace

ThreadStatus status_for(Activity activity) {
  switch (activity) {
    case Activity::kRunnable: return ThreadStatus::kRunnable;
    case Activity::kBlocked: return ThreadStatus::kBlocked;
    case Activity::kWaiting: return ThreadStatus::kWaiting;
    case Activity::kTimedWaiting: return ThreadStatus::kTimedWaiting;
    case Activity::kParked: return ThreadStatus::kParked;
    case Activity::kTimedParked: return ThreadStatus::kTimedParked;
    case Activity::kSleeping: return ThreadStatus::kSleeping;
  }
  fatal("unknown activity");
}

ThreadSync* ThreadObject::sync() const { return reinterpret_cast<ThreadSync*>(eetop_field.get(object_)); }

void ThreadObject::set_sync(ThreadSync* sync) const { eetop_field.set(object_, reinterpret_cast<int64_t>(sync)); }

Thread* ThreadObject::native_thread() const {
  ThreadSync* alive = sync();
  return alive ? alive->thread : nullptr;
}

Ref ThreadObject::holder() const { return holder_field.get(object_); }
bool ThreadObject::is_constructed() const { return holder() && name(); }
int64_t ThreadObject::id() const { return tid_field.get(object_); }
Ref ThreadObject::name() const { return thread_name_field.get(object_); }
Ref ThreadObject::park_blocker() const { return park_blocker_field.get(object_); }
bool ThreadObject::is_virtual() const { return base_virtual_thread.is_instance(object_); }
bool ThreadObject::is_daemon() const { return daemon_field.get(holder()); }
void ThreadObject::set_daemon(bool daemon) const { daemon_field.set(holder(), daemon); }
int32_t ThreadObject::priority() const { return priority_field.get(holder()); }

size_t ThreadObject::stack_size() const {
  return static_cast<size_t>(std::max<int64_t>(stack_size_field.get(holder()), 0));
}

ThreadStatus ThreadObject::status() const { return static_cast<ThreadStatus>(status_field.get(holder())); }

void ThreadObject::set_status(ThreadStatus status) const { status_field.set(holder(), static_cast<int32_t>(status)); }

bool is_interrupted(Thread& self) { return self.carrier_object && interrupted_field.get(self.carrier_object); }

bool take_interrupt(Thread& self) {
  // Clearing only what was seen set cannot lose an interrupt.
  if (!is_interrupted(self)) return false;
  interrupted_field.set(self.carrier_object, false);
  return true;
}

void forget_scoped_values(Thread& self) {
  self.scoped_value_cache = nullptr;
  if (self.current_object) bindings_field.set(self.current_object, nullptr);
}

}  // namespace weft
