#pragma once

#include "threads/thread.h"

namespace weft::exploration {

// Loads and links the application's classes near the current call, with their lambdas and variable handles, which would
// take each forked run longer than a small program does. A failure shows again where the program meets it. A safepoint.
void link_ahead(Thread& self);

}  // namespace weft::exploration
