// The methods that wait for the compiler, and the thread that takes them, hottest first.
#pragma once

#include "jit/frontend/frontend.h"

namespace weft {

// `self` has a frame of the method. With -Xbatch this is a safepoint, and returns once the request has been dealt with.
void request_compilation(Thread& self, const jit::GraphRequest& request);

}  // namespace weft
