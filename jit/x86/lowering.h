#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// Rewrites `graph` into the forms that x86-64 does well, and into the shape that the register allocator asks for.
// Afterwards constants are right operands, addresses are folded, tests are fused into their users, no integer is
// divided by a constant, and the parameters come first, in order.
void lower_for_x86(Graph& graph);

}  // namespace weft::jit
