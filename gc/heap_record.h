// The heap as `weft pauses` draws it; see threads/hold_ups.h.
#pragma once

#include <cstddef>

namespace weft {

class Regions;

// Reports the occupancy, and now and then the kinds of the regions. A collector calls it before and after each step
// that frees memory, in a pause or not. It takes the lock of `regions`. No safepoint.
void record_heap(Regions& regions, size_t used, size_t committed);

}  // namespace weft
