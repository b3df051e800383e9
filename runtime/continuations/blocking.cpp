#include "runtime/continuations/blocking.h"

#include <memory>

#include "runtime/continuations/freezing.h"
#include "runtime/continuations/unblocking.h"
#include "runtime/continuations/virtual_thread_object.h"
#include "runtime/interpreter/transitions.h"
#include "runtime/observation/observer.h"
#include "runtime/support/exceptions.h"
#include "threads/handles.h"

namespace weft {
namespace {

constinit KnownField<bool, AccessMode::kVolatile> notified_field(kVirtualThreadName, "notified");
constinit KnownField<int64_t> timeout_field(kVirtualThreadName, "timeout");

void set_virtual_state(Ref thread, VirtualState state) { virtual_state_field.set(thread, static_cast<int32_t>(state)); }

// In any other state the library is itself in the middle of parking or yielding.
bool can_unmount(const Thread& self) {
  return self.continuation && self.continuation->is_virtual_thread && pinned_reason(self) == Pinned::kNot &&
         state_of_virtual_thread(self.current_object) == VirtualState::kRunning;
}

Result<bool> try_freezing_to_block(Thread& self, const Rooted& object, std::optional<int64_t> wait_millis) {
  TRY(prepare_unblocking(self));
  WaiterRoots roots = TRY(WaiterRoots::take(self));
  auto blocked = std::make_unique<BlockedThread>(roots, wait_millis);
  roots.set(self.current_object, object.get());
  NewestFrame newest = {self.last_frame.return_slot(), true};
  if (self.last_frame.is_interpreted()) newest = {push_return_to_interpreter(self.last_frame.interpreted(), 0), false};
  if (!TRY(freeze_frames(self, newest, true))) return false;
  self.continuation->blocked = blocked.release();
  return true;
}

// Without memory the thread blocks on its carrier.
bool freeze_to_block(Thread& self, const Rooted& object, std::optional<int64_t> wait_millis) {
  Result<bool> is_frozen = try_freezing_to_block(self, object, wait_millis);
  self.pending_exception = nullptr;
  return is_frozen.ok() && is_frozen.value();
}

}  // namespace

bool BlockedThread::try_to_go_on(Thread& self) {
  Ref thread = self.current_object;
  if (is_in_wait() && !std::exchange(has_begun_wait_, true)) {
    notified_field.set(thread, false);
    timeout_field.set(thread, *wait_millis_);
    set_virtual_state(thread, wait_millis_ == 0 ? VirtualState::kWaiting : VirtualState::kTimedWaiting);
    if (!is_controlled(self)) monitor_begin_wait(self, object(), *this);
    return false;
  }
  auto enter_or_queue = is_in_wait() ? monitor_end_wait_or_queue : monitor_enter_or_queue;
  if (is_controlled(self) ? self.observer->enter_or_queue(self) : enter_or_queue(self, object(), *this)) return true;
  set_virtual_state(thread, VirtualState::kBlocking);
  return false;
}

// In any other state the library looks at `notified` after it has changed the state itself.
void BlockedThread::on_notified() {
  Ref thread = roots_.thread();
  notified_field.set(thread, true);
  VirtualState waiting = wait_millis_ == 0 ? VirtualState::kWait : VirtualState::kTimedWait;
  compare_and_exchange_field(thread, virtual_state_field.offset(), static_cast<int32_t>(waiting),
                             static_cast<int32_t>(VirtualState::kBlocked));
}

void BlockedThread::unblock() { unblock_virtual_thread(roots_.thread()); }

bool monitor_enter_or_freeze(Thread& self, Ref object) {
  if (try_monitor_enter(self, object)) return false;
  Rooted kept(self, object);
  if (can_unmount(self)) {
    if (monitor_enter_without_sleeping(self, object)) return false;
    if (freeze_to_block(self, kept, std::nullopt)) return true;
  }
  monitor_enter(self, kept.get());
  return false;
}

void monitor_enter_in_continuation(Thread& self, Ref object) {
  Slot* return_slot = self.last_frame.return_slot();
  if (monitor_enter_or_freeze(self, object)) *return_slot = to_slot(&interpreter::weft_return_frozen);
}

bool freeze_to_enter(Thread& self, const Rooted& object) {
  if (!can_unmount(self) || !self.last_frame.interpreted()->pc) return false;
  // A monitorenter, which is never at bci 0, goes on without its operand.
  InterpretedFrame& frame = *self.last_frame.interpreted();
  const bool has_operand = frame.bci() != 0;
  frame.stack_depth -= has_operand;
  if (freeze_to_block(self, object, std::nullopt)) return true;
  frame.stack_depth += has_operand;
  return false;
}

bool freeze_to_wait(Thread& self, Ref object, int64_t millis) {
  if (!can_unmount(self)) return false;
  InterpretedFrame* frame = self.last_frame.interpreted();
  if (!freeze_to_block(self, Rooted(self, object), millis)) return false;
  // The interpreter has yet to return from what is left of this frame.
  frame->caller_distance = 0;
  *caller_of(frame).return_slot() = to_slot(&interpreter::weft_return_frozen);
  return true;
}

}  // namespace weft
