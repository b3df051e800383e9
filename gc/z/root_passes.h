// How this collector reads and updates roots, none of which it looks at in a pause. Each thread's own come first in a
// handshake that the pause posts; the others are guarded by objects/root.h and by RootSource's barriers.
#pragma once

#include "gc/marker.h"
#include "gc/roots.h"
#include "gc/z/layout.h"

namespace weft::z {

// Handshake closures. A young pass skips the parts of a stack that have not run and refer only to old objects.
void report_young_thread_roots(Thread& thread);
void update_thread_roots(Thread& thread, const RegionsOfGeneration& relocated);

// The roots of a young marking that belong to no thread. With `begins_old`, those of the old one too.
void reach_shared_roots(Thread& self, Marker& marker, const RootSources& sources, bool begins_old);

// In the pause that begins a relocation.
void guard_shared_roots(const RegionsOfGeneration& relocated);
void update_shared_roots(Thread& self, const RootSources& sources, const RegionsOfGeneration& relocated);
// When those and every thread's have been updated.
void release_shared_roots();

}  // namespace weft::z
