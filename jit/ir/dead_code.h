#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// Removes the nodes and phis, cycles included, that no effect depends on. Replacements have been applied.
void remove_dead_code(Graph& graph);

}  // namespace weft::jit
