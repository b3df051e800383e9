#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// Removes the nodes and phis, cycles included, that no effect depends on. Replacements have been applied.
bool remove_dead_code(Graph& graph);
// By id. A state counts once, however many nodes share it.
std::vector<uint32_t> count_uses(Graph& graph);

}  // namespace weft::jit
