#pragma once

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// A new frame would end at `end`, below the stack's limit. Throws StackOverflowError, unless a method with
// @ReservedStackAccess is in progress and the frame fits the reserve: a lock is then never left half taken (JEP 270).
Result<> claim_reserved_stack(Thread& self, const Slot* end);

}  // namespace weft
