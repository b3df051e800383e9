#include <algorithm>

#include "jit/ir/control_flow.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

void absorb_successor(Block* block) {
  Block* next = block->successors[0];
  for (Node* phi : next->phis) phi->replacement = phi->input(0);
  block->nodes.pop_back();
  for (Node* node : next->nodes) block->nodes.emplace_back(node)->block = block;
  block->successors = next->successors;
  for (Block* successor : block->successors) std::ranges::replace(successor->predecessors, next, block);
  block->cases = next->cases;
  block->shares = next->shares;
  block->probability = next->probability;
  next->successors.clear();
}

}  // namespace

bool merge_blocks(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    while (block->successors.size() == 1 && block->terminator()->is(Opcode::kJump) &&
           block->successors[0]->predecessors.size() == 1) {
      absorb_successor(block);
      changed = true;
    }
  }
  if (!changed) return false;
  analyze_control_flow(graph);
  graph.apply_replacements();
  return true;
}

}  // namespace weft::jit
