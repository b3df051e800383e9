// Marking over colored references. It heals what it follows, which is the remapping of the last relocation.
#pragma once

#include "gc/marker_pool.h"
#include "gc/z/layout.h"

namespace weft::z {

std::unique_ptr<Marker> make_marker(const Marking& marking, Layout& heap);

// Queues the remembered slots, which are roots of a young marking.
void reach_remembered_slots(Marker& marker, const RememberedSet& remembered);

// By the index of the region. A humongous object counts as one region at most.
std::vector<uint32_t> live_bytes_by_region(MarkerPool& pool);

}  // namespace weft::z
