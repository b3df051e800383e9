// Ctrl-C and SIGTERM stop the program that is being measured, and leave this one to report.
#pragma once

#include <sys/types.h>

namespace weft::command {

// From now on they, and a child's end, only cut a sleep short.
void catch_stop_signals();

// The first that came, or zero.
int stop_signal();

// Gives `child` a signal that has come since the last call, unless the terminal has. A second one kills it.
void pass_on_stop_signal(pid_t child);

}  // namespace weft::command
