// Makes the objects that compiled code did without, once its frame has been deoptimised.
#pragma once

#include <span>

#include "objects/compiled_frame.h"
#include "threads/handles.h"

namespace weft {

// `frames` are the thread's newest, and were built from the first of `scopes`; the rest of those are objects. No
// safepoint has passed since the scopes were read, and no exception is pending. This is a safepoint. False if the heap
// is exhausted: OutOfMemoryError is then pending and the references to the objects stay null.
bool restore_eliminated_objects(Thread& self, std::span<const Scope> scopes, std::span<InterpretedFrame* const> frames);

}  // namespace weft
