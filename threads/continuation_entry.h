// Where the frames of a mounted continuation begin. From high addresses to low, the Java stack holds:
//   the frames of whoever runs the continuation
//   an interpreted frame of Continuation.enterSpecial, whose first argument is the continuation
//   a ContinuationEntry
//   the continuation's newest frames; older ones may still be frozen in the heap
#pragma once

#include "threads/thread.h"

namespace weft {

class BlockedThread;
class HiddenLocks;

struct ContinuationEntry {
  static constexpr int kArgumentSlots = 3;

  // FrameTransitions::return_to_continuation. To a stack walk, these two are an ordinary call by the interpreter.
  const void* return_address;
  InterpreterLink link;
  ContinuationEntry* outer;
  // Any call from C++ into Java changes the thread's, which shows without a walk that the continuation is pinned.
  void* c_stack_top;
  uint64_t outer_pins;
  uint32_t outer_lock_count;
  bool is_virtual_thread;
  HiddenLocks* carrier_locks;  // Null unless the carrier holds any.
  BlockedThread* blocked;      // Set while the frames are frozen and wait for a monitor.

  Slot* return_slot() { return reinterpret_cast<Slot*>(this); }
  InterpretedFrame* frame() { return reinterpret_cast<InterpretedFrame*>(this + 1); }
  Slot* caller_return_slot() { return reinterpret_cast<Slot*>(frame() + 1) + kArgumentSlots; }
  // A root of the thread.
  Ref continuation() { return from_slot<Ref>(caller_return_slot()[-1]); }
};

// Null if the thread carries no virtual thread.
inline ContinuationEntry* virtual_thread_entry(const Thread& thread) {
  ContinuationEntry* entry = thread.continuation;
  while (entry && !entry->is_virtual_thread) entry = entry->outer;
  return entry;
}

}  // namespace weft
