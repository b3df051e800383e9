// The VM's end of the socket to `weft explore`. Both send lines, whose fields have tabs between them.
//   seed N, or schedule TEXT                                 asks for a run
//   outside TEXT                                             the program uses input that no seed controls
//   result VERDICT FINGERPRINT STEPS THREADS STALE SCHEDULE  the schedule is empty if it is too long
//   end STATUS                                               the run's process has ended, as a shell would put it
// A program that ends before the runs would part gives its result unasked, and closes the socket.
#pragma once

#include <string_view>

#include "runtime/exploration/chooser.h"

namespace weft::exploration {

// Forks for each request, and returns only in the new process. No other native thread may be using the VM.
Chooser serve_runs(int channel);
void send_line(int channel, std::string_view line);

}  // namespace weft::exploration
