// A mapped file can shrink under a buffer. Touching the lost pages raises SIGBUS, which Java sees as InternalError.
#pragma once

#include <ucontext.h>

namespace weft {

// For the handler of SIGBUS. If an Unsafe builtin faulted, makes `context` throw from it and returns true.
bool redirect_unsafe_fault(ucontext_t& context);

}  // namespace weft
