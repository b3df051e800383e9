// The handlers that pass control into and out of a continuation. None nests a C++ frame under Java ones.
//
//   weft_mount_continuation       Continuation.enterSpecial: builds the entry, and calls enter() or thaws
//   weft_yield_continuation       Continuation.doYield: freezes, and returns from enterSpecial
//   weft_go_on_frozen             the frames are frozen for a monitor: queues and leaves, or thaws with the lock
//   weft_continuation_returned    the thawed frames have returned or thrown: thaws more, or leaves for good
#include <memory>
#include <vector>

#include "gc/global_handles.h"
#include "objects/site_encoding.h"
#include "runtime/continuations/blocking.h"
#include "runtime/continuations/inspection.h"
#include "runtime/continuations/mounting.h"
#include "runtime/continuations/stack_chunk.h"
#include "runtime/continuations/thawing.h"
#include "runtime/continuations/unblocking.h"
#include "runtime/interpreter/transitions.h"
#include "runtime/support/exceptions.h"
#include "runtime/threading/thread_object.h"
#include "sync/locking.h"
#include "threads/stack_walk.h"

namespace weft {

// A virtual thread does not own what its carrier has locked, so those entries leave the lock stack meanwhile.
class HiddenLocks {
 public:
  explicit HiddenLocks(Thread& self) : self_(self) {
    unbias_held_locks(self);
    for (Ref lock : std::span(self.locks.base, self.locks.top))
      entries_.push_back({new_global_handle(LockStack::object_of(lock)), LockStack::has_flag(lock)});
    self.locks.top = self.locks.base;
  }
  // The lock stack never shrinks, so they fit.
  ~HiddenLocks() {
    self_.locks.top = self_.locks.base;
    for (auto [handle, flag] : entries_) {
      *self_.locks.top++ = LockStack::entry_for(load_root(handle), flag);
      delete_global_handle(handle);
    }
  }
  HiddenLocks(const HiddenLocks&) = delete;

 private:
  struct Entry {
    Ref* handle;
    bool flag;
  };

  Thread& self_;
  std::vector<Entry> entries_;
};

namespace {

// Written once, before the library can mount anything.
constinit Method* continuation_enter = nullptr;

// enterSpecial has been called with its return address at `return_slot`.
ContinuationEntry& push_entry(Thread& self, Method& enter_special, Slot* return_slot) {
  for (int i = 0; i < ContinuationEntry::kArgumentSlots; ++i) return_slot[-1 - i] = self.arguments[i];
  auto* frame = reinterpret_cast<InterpretedFrame*>(return_slot - ContinuationEntry::kArgumentSlots) - 1;
  *frame = {.method = &enter_special, .pc = nullptr, .locked = nullptr, .caller_distance = 0, .stack_depth = 0};
  ContinuationEntry& entry = reinterpret_cast<ContinuationEntry*>(frame)[-1];
  entry = {.return_address = frame_transitions.return_to_continuation,
           .link = {sizeof(ContinuationEntry) - offsetof(ContinuationEntry, link), 0},
           .outer = self.continuation,
           .c_stack_top = self.c_stack_top,
           .outer_pins = std::exchange(self.pins, 0),
           .outer_lock_count = static_cast<uint32_t>(lock_count_of(self)),
           .is_virtual_thread = from_slot<int32_t>(self.arguments[2]) != 0,
           .carrier_locks = nullptr,
           .blocked = nullptr};
  if (entry.is_virtual_thread && entry.outer_lock_count != 0) [[unlikely]]
    entry.carrier_locks = new HiddenLocks(self);
  self.last_frame = FrameLink(entry.return_slot());
  return *(self.continuation = &entry);
}

// Returns the slot with the return address of enterSpecial. A safepoint.
Slot* pop_entry(Thread& self, bool schedules_successors = true) {
  ContinuationEntry& entry = *self.continuation;
  if (entry.carrier_locks) [[unlikely]]
    delete entry.carrier_locks;
  self.pins = entry.outer_pins;
  self.continuation = entry.outer;
  Slot* return_slot = entry.caller_return_slot();
  if (may_have_threads_to_unblock.load(std::memory_order_relaxed)) [[unlikely]] {
    self.last_frame = FrameLink(return_slot);
    if (schedules_successors && entry.is_virtual_thread && !self.pending_exception) unblock_listed_threads(self);
  }
  return return_slot;
}

// Returns whether the wait has ended without a notification.
bool end_blocking(ContinuationEntry& entry) {
  std::unique_ptr<BlockedThread> blocked(std::exchange(entry.blocked, nullptr));
  return blocked->is_in_wait() && !blocked->was_notified;
}

}  // namespace

void install_continuation_entries(Class& continuation) {
  auto method = [&](std::string_view name, std::string_view descriptor) -> Method& {
    Method* found = continuation.find_method(intern(name), intern(descriptor));
    WEFT_CHECK(found != nullptr);
    return *found;
  };
  frozen_frame_visitor.store_relaxed(visit_frozen_frames);
  continuation_enter = &method("enter", "(Ljdk/internal/vm/Continuation;Z)V");
  // These pair with the acquire of each call, and publish the two above.
  method("enterSpecial", "(Ljdk/internal/vm/Continuation;ZZ)V").entry.store_release(&interpreter::weft_enter_special);
  method("doYield", "()I").entry.store_release(&interpreter::weft_do_yield);
}

namespace interpreter {

HANDLER(weft_mount_continuation) {
  bool has_begun = from_slot<int32_t>(self->arguments[1]) != 0;
  // Thawing more frames later has no way to fail.
  if (sp - self->stack_limit < static_cast<ptrdiff_t>(kLargestSegmentSlots)) [[unlikely]] {
    self->last_frame = FrameLink(sp);
    (void)throw_stack_overflow(*self);
    GO_TO(unwind_machine_frames);
  }
  ContinuationEntry& entry = push_entry(*self, *method_in(pc), sp);
  wait_for_inspection(entry.continuation());
  if (!has_begun) {
    TAIL_CALL weft_call_continuation(as_pc(continuation_enter->entry.load_acquire()), entry.return_slot() + 1, locals,
                                     self, reinterpret_cast<InterpretedFrame*>(continuation_enter));
  }
  sp = thaw_frames(*self).return_slot;
  if (!sp) GO_TO(weft_go_on_frozen);
  TAIL_CALL weft_resume_machine(as_pc(uintptr_t{0}), sp, locals, self, frame);
}

HANDLER(weft_yield_continuation) {
  Pinned pinned = pinned_reason(*self);
  if (pinned == Pinned::kNot) [[likely]] {
    self->last_frame = FrameLink(sp);
    Result<bool> is_frozen = freeze_frames(*self, {sp, false}, false);
    if (!is_frozen.ok()) GO_TO(unwind_machine_frames);
    if (is_frozen.value()) {
      // A thread that leaves with a lock has often just overtaken its successor, which would be woken for nothing.
      bool keeps_locks = self->continuation->is_virtual_thread && lock_count_of(*self) != 0;
      if (keeps_locks) freeze_locks(*self);
      TAIL_CALL weft_resume_machine(pc, pop_entry(*self, !keeps_locks), locals, self, frame);
    }
    pinned = Pinned::kNative;
  }
  TAIL_CALL weft_return_machine(as_pc(static_cast<uintptr_t>(pinned)), sp, locals, self, frame);
}

HANDLER(weft_go_on_frozen) {
  ContinuationEntry& entry = *self->continuation;
  if (!entry.blocked->try_to_go_on(*self)) {
    freeze_locks(*self);
    TAIL_CALL weft_resume_machine(pc, pop_entry(*self), locals, self, frame);
  }
  bool may_be_interrupted = end_blocking(entry);
  NewestFrame newest = thaw_frames(*self);
  if (newest.has_saved_registers)
    TAIL_CALL weft_resume_slow_path(pc, newest.return_slot - kReturnPosition, locals, self, frame);
  frame = linked_frame(newest.return_slot + 1);
  self->last_frame = FrameLink(frame);
  // A thread that took a notification returns normally, with any interrupt still pending (JLS 17.2.4).
  if (may_be_interrupted && take_interrupt(*self)) (void)throw_new(*self, kInterruptedException);
  GO_TO(resume_with_monitor);
}

HANDLER(weft_continuation_returned) {
  sp = thaw_frames(*self).return_slot;
  bool is_done = !sp;
  // JNI or hand-made bytecode may have left some, which must not pass to the carrier.
  if (is_done && self->continuation->is_virtual_thread) release_all_locks(*self);
  if (is_done) sp = pop_entry(*self);
  if (self->pending_exception) GO_TO(unwind_machine_frames);
  if (is_done) GO_TO(weft_return_machine);
  GO_TO(weft_resume_machine);
}

}  // namespace interpreter
}  // namespace weft
