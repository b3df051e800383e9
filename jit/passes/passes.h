// The passes of the quick pipeline, between the front end and the back end.
#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// Replaces each phi that can have only one value with that value.
void simplify_phis(Graph& graph);

// The rest need control flow to have been analysed, and keep it so.

// Folds constants and tests, reuses equal computations and known loads, and drops what cannot be reached.
void simplify(Graph& graph);
// Decides switches on constants, sends a path straight on where the constant that it brings to a join decides the
// join's branch, and turns small diamonds into selects. Returns whether it did any of that.
bool simplify_branches(Graph& graph);
// Does without the objects that do not escape. Returns whether there were any.
bool replace_scalars(Graph& graph);

// The loop passes move a check only if the loop's header starts with a
// Poll whose value is 1. It then deoptimises with Trap::kHoisted, to the state in which the loop is entered, although
// the loop might have ended before reaching it.

// Moves out of each loop what it would compute, load or check alike in every iteration.
void hoist_loop_invariants(Graph& graph);
// Replaces the bounds checks of a counted loop's index with checks of its first and last values.
void hoist_range_checks(Graph& graph);
// Drops the poll of an innermost loop that is known to end within a few iterations.
void remove_short_loop_polls(Graph& graph);
// Runs straight counted loops over primitive arrays a vector at a time, once their checks are gone. Makes the analysis
// of control flow stale.
void vectorize_loops(Graph& graph);

// All of them, in order. Leaves the graph without pending replacements.
void run_quick_passes(Graph& graph);

}  // namespace weft::jit
