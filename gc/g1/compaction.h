// A full collection: mark, then slide the live objects towards the bottom of the heap, keeping their order. It needs
// no free memory, leaves headers alone, and unloads classes. Afterwards every object is old.
//
// An object's new address follows from the live map alone, so each region is fixed and moved in one visit. A worker
// first updates the region's slots in place, then waits for the lower regions that its objects go to to be vacated.
// Regions are begun in ascending order, so the lowest unfinished one never waits.
#pragma once

#include "gc/g1/layout.h"
#include "gc/roots.h"

namespace weft::g1 {

enum class Effort {
  kUsual,
  // Before OutOfMemoryError: also clears soft references, and moves dense regions and humongous objects.
  kUtmost,
};

// In a pause, with every allocation buffer closed.
void compact(Layout& heap, const Roots& roots, Effort effort);

}  // namespace weft::g1
