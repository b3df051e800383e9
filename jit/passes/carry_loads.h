// Keeps a variable in a register while a loop goes on storing it to memory, as with `position++` in a parser.
#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// Whether all that writes `load`'s location in the loop is a plain store, to the very same place or surely to another.
bool is_only_changed_in_place(const Graph& graph, const Loop& loop, const Node& load);
// Gives each such load in the loop the value last stored, or that of `first`, which stands before the loop. Leaves
// replacements pending.
void carry_round_loop(Graph& graph, const Loop& loop, Node* first);

}  // namespace weft::jit
