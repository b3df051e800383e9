#pragma once

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Verifies a class that has no stack maps, or one of version 50 whose maps are wrong. Runs class loaders.
Result<> verify_by_inference(Thread& self, Class& klass);

}  // namespace weft
