// From the heap onto the Java stack; see stack_chunk.h. Nothing here reaches a safepoint.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "runtime/continuations/freezing.h"

namespace weft {

// For the innermost continuation of `self`, which has no frames on the stack: undoes freeze_locks(), and puts the
// newest frozen segment under the entry. The return slot is null if there is none, or if the thread turns out to be
// blocked.
NewestFrame thaw_frames(Thread& self);

// These two only read. The continuation is mounted by a thread that stands still, or cannot be mounted meanwhile.

// Copies of its frozen frames, newest first, until `visit` returns false. Returns whether it got through all.
bool visit_frozen_frames(Ref continuation, FunctionRef<bool(FrameLink)> visit);

struct FrozenLocks {
  std::vector<Ref> entries;  // As in a LockStack.
  BlockedThread* blocked = nullptr;
};
FrozenLocks frozen_locks_of(Ref continuation);

}  // namespace weft
