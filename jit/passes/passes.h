// The passes between the front end and the back end; pipeline.h puts them in order.
//
// Each returns whether it has changed the graph, and leaves no replacement pending. All but simplify_phis() need
// control flow to have been analysed, and keep it so.
#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// Replaces each phi that can have only one value with that value.
bool simplify_phis(Graph& graph);
// Folds constants and tests, reuses equal computations and known loads, and drops what cannot be reached.
bool simplify(Graph& graph);
// Decides switches on constants, sends a path straight on where the constant that it brings to a join decides the
// join's branch, and turns small diamonds into selects.
bool simplify_branches(Graph& graph);
// Joins each block that only one other leads to with that one.
bool merge_blocks(Graph& graph);

// Does without the objects that do not escape. Where the graph has checkpoints, one that escapes on some paths is made
// only on those. Each run goes one level deeper into objects that hold others.
bool replace_scalars(Graph& graph);
bool remove_checkpoints(Graph& graph);

// The value of the Poll that starts a loop's header says which checks may move before the loop. They then deoptimise to
// the state in which the loop is entered, although it might have ended before reaching them.
enum Hoisting : uint8_t {
  kHoistsNoChecks,
  kHoistsSureChecks,    // Those that every complete iteration makes; Trap::kHoisted.
  kHoistsLikelyChecks,  // Also those that many make; Trap::kHoistedAside.
};

// Sends the rare iterations that call something round an outer loop, so that loads can leave the inner one.
bool split_rare_paths(Graph& graph);
// Moves out of each loop what it would compute, load or check alike in every iteration.
bool hoist_loop_invariants(Graph& graph);
// Runs the first iteration before a loop whose invariant checks could not be hoisted, so that simplify() drops them.
bool peel_loops(Graph& graph);
// Makes one loop for each outcome of an invariant branch.
bool unswitch_loops(Graph& graph);
// Gives do loops, and those that test with != or against a wider limit, the form that counted_loop.h asks for.
bool make_loops_counted(Graph& graph);
// Turns loops of a few known iterations into straight code.
bool unroll_short_loops(Graph& graph);

// The next three take away checks that show what a load depends on, so no load is hoisted after them.

// Drops the tests that ranges settle, and marks what is not negative.
bool apply_ranges(Graph& graph);
// Checks only the two ends of indices that lie a constant apart.
bool merge_range_checks(Graph& graph);
// Replaces the bounds and alignment checks of what moves with a loop's counter with checks of its first and last
// values.
bool hoist_range_checks(Graph& graph);

// Drops the poll of an innermost loop that is known to end within a few iterations.
bool remove_short_loop_polls(Graph& graph);
// Runs straight counted loops over primitive arrays or raw memory a vector at a time, once their checks are gone.
bool vectorize_loops(Graph& graph);
// Runs small counted loops several iterations at a time.
bool unroll_loops(Graph& graph);
// Reaches elements that lie a constant apart from one index, which also shows which of them are the same.
bool share_indices(Graph& graph);

// Holds a lock from where it would be released to where it would soon be taken again.
bool coarsen_locks(Graph& graph);
// Drops stores that are overwritten unseen, and zeros that are stored into a new object.
bool remove_dead_stores(Graph& graph);
// Frees stores into the newest object of their barriers.
bool elide_barriers(Graph& graph);
// Drops the check of an access for races where the same has been checked with no synchronisation since.
bool remove_repeated_checks(Graph& graph);

}  // namespace weft::jit
