#include "runtime/continuations/inspection.h"

#include <sched.h>

#include "runtime/continuations/blocking.h"
#include "runtime/continuations/thawing.h"
#include "runtime/continuations/virtual_thread_object.h"
#include "threads/handshake.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constinit KnownField<bool, AccessMode::kVolatile> continuation_mounted(kContinuationName, "mounted");
constinit KnownField<Ref> continuation_parent(kContinuationName, "parent");
constinit KnownField<Ref> continuation_child(kContinuationName, "child");
constinit KnownField<Ref> own_continuation_field(kVirtualThreadName, "cont");
constinit KnownField<Ref, AccessMode::kVolatile> carrier_thread_field(kVirtualThreadName, "carrierThread");

Blocker blocker_of_unmounted(Ref thread, const BlockedThread* blocked) {
  using enum VirtualState;
  using Kind = Blocker::Kind;
  VirtualState state = state_of_virtual_thread(thread);
  if (state == kParked || state == kTimedParked)
    return {state == kParked ? Activity::kParked : Activity::kTimedParked, Kind::kParked,
            ThreadObject(thread).park_blocker()};
  if (!blocked) return {};
  if (state == kWaiting || state == kWait) return {Activity::kWaiting, Kind::kWaiting, blocked->object()};
  if (state == kTimedWaiting || state == kTimedWait)
    return {Activity::kTimedWaiting, Kind::kWaiting, blocked->object()};
  return {Activity::kBlocked, Kind::kEntering, blocked->object()};
}

bool inspect_unmounted(Ref thread, FunctionRef<void(const ThreadView&)> look) {
  Ref continuation = own_continuation_field.get(thread);
  while (compare_and_exchange_field<int8_t>(continuation, continuation_inspected.offset(), 0, 1) != 0)
    wait_for_inspection_to_end(continuation);
  bool is_unmounted = !continuation_mounted.get(continuation);
  if (is_unmounted) {
    FrozenLocks locks = frozen_locks_of(continuation);
    ThreadView view = {.blocker = blocker_of_unmounted(thread, locks.blocked), .lock_entries = locks.entries};
    Ref innermost = continuation;
    while (Ref child = continuation_child.get(innermost)) innermost = child;
    walk_unmounted_activations(innermost, continuation_scope.get(continuation), [&](Method& method, uint32_t bci) {
      return add_to_trace(view.activations, {&method, bci});
    });
    look(view);
  }
  continuation_inspected.set(continuation, 0);
  return is_unmounted;
}

bool inspect_mounted(Thread& self, const Rooted& thread, FunctionRef<void(const ThreadView&)> look) {
  bool was_there = false;
  auto find_carrier = [&] {
    Ref carrier = carrier_thread_field.get(thread.get());
    return carrier ? ThreadObject(carrier).native_thread() : nullptr;
  };
  auto look_at_carrier = [&](Thread& carrier) {
    was_there = virtual_thread_entry(carrier) && carrier.current_object == thread.get();
    if (was_there) look(view_of_carried_thread(carrier));
  };
  handshake(self, find_carrier, look_at_carrier, "GetStackTrace");
  return was_there;
}

}  // namespace

ThreadView view_of_carried_thread(Thread& carrier) {
  ThreadView view = {.blocker = blocker_of(carrier),
                     .lock_entries = {carrier.locks.base, carrier.locks.top},
                     .carrier = carrier.carrier_object};
  if (view.blocker.activity == Activity::kParked || view.blocker.activity == Activity::kTimedParked)
    view.blocker.object = ThreadObject(carrier.current_object).park_blocker();
  walk_activations(carrier,
                   [&](Method& method, uint32_t bci) { return add_to_trace(view.activations, {&method, bci}); });
  return view;
}

void wait_for_inspection_to_end(Ref continuation) {
  while (continuation_inspected.get(continuation)) sched_yield();
}

bool inspect_virtual_thread(Thread& self, Ref thread, FunctionRef<void(const ThreadView&)> look) {
  for (Rooted kept(self, thread);;) {
    VirtualState state = state_of_virtual_thread(kept.get());
    if (state == VirtualState::kNew || state == VirtualState::kTerminated) return false;
    if (inspect_unmounted(kept.get(), look) || inspect_mounted(self, kept, look)) return true;
    // Its carrier is in the few lines of the library on either side of enterSpecial.
    SafeRegion safe(self);
    sched_yield();
  }
}

void walk_unmounted_activations(Ref continuation, Ref scope, FunctionRef<bool(Method&, uint32_t bci)> visit) {
  auto visit_frame = [&](FrameLink frame) { return visit_activations(frame, visit); };
  while (continuation && visit_frozen_frames(continuation, visit_frame) &&
         continuation_scope.get(continuation) != scope)
    continuation = continuation_parent.get(continuation);
}

}  // namespace weft
