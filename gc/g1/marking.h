// Marking over narrow references. Every word of an ordinary object is marked, and the first of a humongous one.
#pragma once

#include "gc/marker.h"
#include "gc/roots.h"

namespace weft::g1 {

std::unique_ptr<Marker> make_marker(const Marking& marking);

// In a pause: marks all that is reachable in the snapshot, which covers the heap and has no marks, and processes
// references.
void mark_heap(const Marking& marking, const Roots& roots, int workers);

}  // namespace weft::g1
