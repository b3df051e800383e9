// From the Java stack into the heap; see stack_chunk.h. These act on the innermost continuation of `self`.
#pragma once

#include "threads/continuation_entry.h"
#include "threads/result.h"

namespace weft {

// The numbers of Continuation.pinnedReason.
enum class Pinned : int32_t { kNot = 0, kCriticalSection = 2, kNative = 3, kMonitor = 4 };

// Whether the frames above `entry` can leave. The other arguments are the thread's state as those frames have it.
inline Pinned pinned_reason(const ContinuationEntry& entry, uint64_t pins, const void* c_stack_top, size_t lock_count) {
  if (pins != 0) return Pinned::kCriticalSection;
  if (c_stack_top != entry.c_stack_top) return Pinned::kNative;
  // A plain continuation's monitors are those of whichever thread runs it.
  return !entry.is_virtual_thread && lock_count > entry.outer_lock_count ? Pinned::kMonitor : Pinned::kNot;
}
inline size_t lock_count_of(const Thread& thread) { return static_cast<size_t>(thread.locks.top - thread.locks.base); }
inline Pinned pinned_reason(const Thread& self) {
  return pinned_reason(*self.continuation, self.pins, self.c_stack_top, lock_count_of(self));
}

struct NewestFrame {
  Slot* return_slot;
  bool has_saved_registers;
};

// Makes `caller` look as if it had called machine code, and gives the return slot.
inline Slot* push_return_to_interpreter(InterpretedFrame* caller, uint32_t result_slots) {
  Slot* link = caller->stack() - caller->stack_depth;
  write_interpreter_link(link, caller, result_slots);
  link[-1] = to_slot(frame_transitions.return_to_interpreter);
  return link - 1;
}

// Moves the frames from `newest` on, and leaves room for freeze_locks(). Thread::last_frame is then the entry's.
// False if they are too large; then, or if it throws, they stay. A safepoint.
Result<bool> freeze_frames(Thread& self, NewestFrame newest, bool will_block);
// Afterwards, for a virtual thread that holds locks or is blocked: moves the lock stack and ContinuationEntry::blocked.
// No safepoint.
void freeze_locks(Thread& self);

}  // namespace weft
