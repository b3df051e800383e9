#pragma once

#include "runtime/tools/hprof_writer.h"

namespace weft {

// Inside at_safepoint: the classes, the threads' stacks, the roots and every reachable object. Returns how many arrays
// were cut short, as the format has no room for more than 4 GiB.
size_t write_heap(HprofWriter& writer);

}  // namespace weft
