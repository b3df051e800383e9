#include <utility>

#include "jit/ir/control_flow.h"
#include "jit/ir/editing.h"
#include "jit/passes/passes.h"
#include "jit/passes/ranges.h"

namespace weft::jit {

// Nothing changes until all has been decided, as the answers refer to positions and edges.
bool apply_ranges(Graph& graph) {
  Ranges ranges(graph);
  std::vector<std::pair<Node*, bool>> settled;
  for (Block* block : graph.blocks) {
    if (block->is_cold) continue;
    for (Node* phi : block->phis) {
      if (phi->type == Type::kInt && block->is_loop_header() && ranges.range_at(phi, {block, 0}).low >= 0)
        phi->flags |= kNonNegative;
    }
    for (size_t i = 0; i < block->nodes.size(); ++i) {
      Node* node = block->nodes[i];
      if (node->is(Opcode::kGuard) || node->is(Opcode::kBranch)) {
        std::optional<bool> outcome = ranges.decide(node->condition, node->input(0), node->input(1), {block, i});
        if (outcome && (*outcome || node->is(Opcode::kBranch))) settled.emplace_back(node, *outcome);
      } else if ((node->is(Opcode::kDiv) || node->is(Opcode::kRem)) && is_integral(node->type)) {
        if (ranges.range_at(node->input(0), {block, i}).low >= 0) node->flags |= kNonNegative;
      }
    }
  }
  bool has_cut_edges = false;
  for (auto [test, outcome] : settled) {
    has_cut_edges |= test->is(Opcode::kBranch);
    test->is(Opcode::kBranch) ? keep_only_successor(test->block, outcome ? 0 : 1)
                              : void(std::erase(test->block->nodes, test));
  }
  if (has_cut_edges) {
    analyze_control_flow(graph);
    simplify_phis(graph);
  }
  return !settled.empty();
}

}  // namespace weft::jit
