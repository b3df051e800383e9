#pragma once

#include "gc/live_map.h"
#include "gc/references.h"
#include "gc/regions.h"
#include "gc/roots.h"

namespace weft {

// In a pause: marks all that is reachable in `live`, which is clear, and in LoaderData::marked, and processes
// references. Of a humongous object only the first word is marked.
void mark_heap(const Regions& regions, const Roots& roots, ReferenceProcessor& references, LiveMap& live, int workers);

}  // namespace weft
