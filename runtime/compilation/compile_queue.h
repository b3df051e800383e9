// The methods that wait for the compiler's thread.
//
// When all processors are busy, that thread falls behind while the others interpret. So a thread that finds its method
// hot again, after it has waited a while, compiles it itself. That is soon cheaper than going on interpreting.
// A method that has quick code can wait, and does so behind all that have none.
#pragma once

#include "jit/frontend/frontend.h"

namespace weft {

// `self` has a frame of the method. A safepoint. With -Xbatch it returns once the request has been dealt with.
void request_compilation(Thread& self, const jit::GraphRequest& request);

}  // namespace weft
