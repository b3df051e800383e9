#include "jit/passes/passes.h"

#include "base/flags.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/dead_code.h"

namespace weft::jit {

namespace {

// Each goes one level deeper into objects that hold others.
constexpr int kMaxReplacementRounds = 6;

}  // namespace

void run_quick_passes(Graph& graph) {
  analyze_control_flow(graph);
  simplify_phis(graph);
  remove_dead_code(graph);
  for (int round = 0; flags.EliminateAllocations && round < kMaxReplacementRounds && replace_scalars(graph); ++round) {
    simplify_phis(graph);
    simplify(graph);
    remove_dead_code(graph);
  }
  if (simplify_branches(graph)) {
    simplify_phis(graph);
    simplify(graph);
  }
  if (graph.loops.empty()) return;
  hoist_loop_invariants(graph);
  simplify(graph);
  hoist_range_checks(graph);
  remove_short_loop_polls(graph);
  vectorize_loops(graph);
}

}  // namespace weft::jit
