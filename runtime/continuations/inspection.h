// Looking at a virtual thread from another thread, without stopping any but its carrier.
//
// An inspector sets Continuation.vminspected and then reads `mounted`. The library sets `mounted` and then calls
// enterSpecial, which reads vminspected. All four are volatile, so either the inspector sees the mount, and turns to
// the carrier with a handshake, or the carrier waits for the inspector, which reaches no safepoint meanwhile.
#pragma once

#include "runtime/continuations/stack_chunk.h"
#include "runtime/threading/thread_view.h"

namespace weft {

inline constinit KnownField<int8_t, AccessMode::kVolatile> continuation_inspected(kContinuationName, "vminspected");

void wait_for_inspection_to_end(Ref continuation);
// Before the frozen frames change. No safepoint.
inline void wait_for_inspection(Ref continuation) {
  if (continuation_inspected.get(continuation)) [[unlikely]]
    wait_for_inspection_to_end(continuation);
}

// False if the thread is not alive. `look` runs on any thread, under the rules for a handshake's closure. A safepoint.
bool inspect_virtual_thread(Thread& self, Ref thread, FunctionRef<void(const ThreadView&)> look);

// `carrier` is stopped, and has a virtual_thread_entry(). No safepoint.
ThreadView view_of_carried_thread(Thread& carrier);

// The activations of a continuation that cannot be mounted meanwhile, newest first, and then those of its parents up to
// the one of `scope`, until `visit` returns false. No safepoint.
void walk_unmounted_activations(Ref continuation, Ref scope, FunctionRef<bool(Method&, uint32_t bci)> visit);

}  // namespace weft
