#pragma once

#include "gc/roots.h"

namespace weft {

// Frees, beside the program, every LoaderData that a finished marking has not found live. No object of their classes is
// left in the heap, and the weak tables have been swept. Polls often; any kind of collection may run then.
void unload_classes_concurrently(Thread& self, const RootSources& sources);

}  // namespace weft
