// What the user has asked for in case memory runs out or the VM crashes.
#pragma once

#include <string_view>

#include "threads/thread.h"

namespace weft {

// For the first OutOfMemoryError: dumps the heap, runs the commands, and crashes or exits, each if asked. A safepoint.
void act_on_out_of_memory(Thread& self, std::string_view message);

// Gives each of the `commands`, which semicolons separate, to the shell and waits for it. Null is none.
void run_failure_commands(std::string_view flag_name, const char* commands);

}  // namespace weft
