// The heap as text. Neither allocates in it.
#pragma once

#include <string>

#include "threads/thread.h"

namespace weft {

// The sizes of the heap and of each pool. For a Running thread. No safepoint.
std::string describe_heap();

// The reachable instances and bytes of each class, largest first. It stops the world.
std::string format_class_histogram(Thread& self, bool collects_first);

}  // namespace weft
