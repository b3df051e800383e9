// From a compiled frame back to the interpreter.
#pragma once

#include "threads/thread.h"

namespace weft {

// See RuntimeEntries::deoptimize.
[[noreturn]] void deoptimize_newest_frame(Thread& self);
// See RuntimeCalls::stress_deoptimization.
void stress_deoptimization(Thread& self);

}  // namespace weft
