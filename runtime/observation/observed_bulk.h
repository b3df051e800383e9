// The library's bulk operations, for a thread with an observer. Each takes its method's arguments, which are roots, and
// the method as it is without one. Safepoints.
#pragma once

#include "runtime/observation/observer.h"

namespace weft {

Slot observe_array_copy(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual);
Slot observe_clone(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual);
Slot observe_memory_copy(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual);
Slot observe_swapping_copy(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual);
Slot observe_memory_fill(Thread& self, Slot* arguments, FunctionRef<Slot()> as_usual);

}  // namespace weft
