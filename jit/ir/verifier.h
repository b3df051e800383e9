#pragma once

#include <string>

#include "jit/ir/graph.h"

namespace weft::jit {

// The first fault in `graph`, or an empty string. Checks edges, terminators, the number and types of inputs, states,
// and that each definition dominates its uses. Runs analyze_control_flow(). Replacements have been applied.
std::string verify(Graph& graph);

}  // namespace weft::jit
