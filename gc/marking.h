#pragma once

#include "gc/references.h"
#include "gc/roots.h"
#include "gc/snapshot.h"

namespace weft {

// In a pause: marks all that is reachable in the snapshot, which covers the heap and has no marks, and processes
// references.
void mark_heap(const Snapshot& snapshot, const Roots& roots, ReferenceProcessor& references, int workers,
               bool clears_all_soft);

}  // namespace weft
