// A mapped file can shrink under a buffer. Touching the lost pages raises SIGBUS, which Java sees as InternalError.
//
// An Unsafe builtin throws it at once. Compiled code cannot throw from a plain access, so there the access is skipped
// and the error comes later, as MappedByteBuffer allows: in place of the thread's next native call. That is before it
// can write what it has misread to a stream or a channel.
#pragma once

#include <ucontext.h>

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// For the handler of SIGBUS. False if the fault is not an Unsafe access's; otherwise `context` can be resumed.
bool recover_from_unsafe_fault(ucontext_t& context);

// Only the thread and its own signal handler touch it.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local volatile bool has_deferred_fault = false;
[[gnu::cold]] Thrown throw_deferred_fault(Thread& self);
// Throws for a skipped access, if there has been one. A safepoint only then.
inline Result<> check_deferred_fault(Thread& self) {
  return has_deferred_fault ? throw_deferred_fault(self) : Result<>();
}

}  // namespace weft
