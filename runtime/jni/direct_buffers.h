#pragma once

#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// A java.nio.ByteBuffer over memory that it does not own. A safepoint.
Result<Ref> new_direct_buffer(Thread& self, void* address, int64_t capacity);
// Null and -1 for anything but a direct buffer. No safepoint.
void* direct_buffer_address(Ref buffer);
int64_t direct_buffer_capacity(Ref buffer);

}  // namespace weft
