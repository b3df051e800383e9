#include "jit/passes/passes.h"

#include "jit/ir/control_flow.h"
#include "jit/ir/dead_code.h"

namespace weft::jit {

void run_quick_passes(Graph& graph) {
  analyze_control_flow(graph);
  simplify_phis(graph);
  remove_dead_code(graph);
  hoist_loop_invariants(graph);
  hoist_range_checks(graph);
}

}  // namespace weft::jit
