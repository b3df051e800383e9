#pragma once

#include <string>

#include "threads/thread.h"

namespace weft {

// Every platform thread with its frames and locks, and any deadlocks, in HotSpot's layout. It stops the world and
// allocates nothing in the heap.
std::string format_thread_dump(Thread& self, bool with_synchronizers);
// With a summary of the heap, to stdout, as for SIGQUIT.
void print_thread_dump(Thread& self);

}  // namespace weft
