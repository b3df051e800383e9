// System.arraycopy and Object.clone, for the interpreter, JNI and compiled code.
#pragma once

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Makes every check, null included. A safepoint only when it throws or the copy is large.
Result<> array_copy(Thread& self, Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t length);
// `object` is not null. A safepoint.
Result<Ref> clone_object(Thread& self, Ref object);

}  // namespace weft
