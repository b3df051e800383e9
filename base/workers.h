// Fork and join on oneTBB's pool, whose threads start on first need.
#pragma once

#include "base/function_ref.h"

namespace weft {

// Calls `work` once with each index below `count`, and returns when all have returned. Index 0 begins at once on
// this thread. The others may run one after another, so nothing may wait for them to begin.
void run_workers(int count, FunctionRef<void(int index)> work);

// The same, unseen by ThreadSanitizer. For run_workers alone. The first call sets the size of the pool.
extern "C" [[gnu::visibility("default")]] void weft_run_on_tbb(int pool_size, int count,
                                                               void (*work)(void* context, int index), void* context);

}  // namespace weft
