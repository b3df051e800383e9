#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// Drops unreachable blocks, which need no terminator, and orders the rest: each after its predecessors, back edges
// apart, with every natural loop contiguous. Sets Graph::loops and each block's index, dominator, loop and frequency.
// A block is cold if it only throws or deoptimises, or if all that lead to it or follow it are cold.
// Changing an edge makes all this stale.
void analyze_control_flow(Graph& graph);

}  // namespace weft::jit
