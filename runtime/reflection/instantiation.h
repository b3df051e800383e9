#pragma once

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Initialises a class that a program has named and allocates an instance, with no constructor run. Throws
// InstantiationException if the class can have none. A safepoint.
Result<Ref> instantiate(Thread& self, Class& klass);

}  // namespace weft
