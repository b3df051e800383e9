#pragma once

#include "objects/class.h"

namespace weft {

// Points Continuation.enterSpecial and doYield at machine code, as neither returns to the frame that has called it.
void install_continuation_entries(Class& continuation);

}  // namespace weft
