#pragma once

#include <cstdint>

#include "base/function_ref.h"
#include "objects/frame.h"

namespace weft {

// Visits the locals, the owned operands and the locked object of `frame` that hold references, null or not. In a frame
// without bytecode those are its reference arguments. The maps come from a forward flow analysis at first use.
// Thread-safe, and reaches no safepoint.
void visit_frame_references(InterpretedFrame& frame, FunctionRef<void(Ref*)> visit);

}  // namespace weft
