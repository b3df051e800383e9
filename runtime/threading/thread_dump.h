#pragma once

#include <string>

#include "threads/thread.h"

namespace weft {

// Every thread with its frames and locks, any deadlocks and a heap summary, in HotSpot's layout. It stops the world and
// allocates nothing in the heap.
std::string format_thread_dump(Thread& self);
// To stdout, as for SIGQUIT.
void print_thread_dump(Thread& self);

}  // namespace weft
