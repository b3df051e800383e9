#pragma once

#include "jit/backend.h"
#include "jit/regalloc/allocation.h"

namespace weft::jit {

// Null if the code cache is full. `graph` has been lowered.
CompiledCode* emit_x86(const Graph& graph, const Allocation& allocation, const CodeRequest& request);

}  // namespace weft::jit
