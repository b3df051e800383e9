#include "jit/passes/carry_loads.h"

#include <algorithm>
#include <vector>

#include "jit/ir/places.h"

namespace weft::jit {

bool is_only_changed_in_place(const Graph& graph, const Loop& loop, const Node& load) {
  auto leaves_it_known = [&](const Node* node) {
    if (!(node->effects() & kWrites) || node->location != load.location) return true;
    return node->is(Opcode::kStore) && node->mode == AccessMode::kPlain &&
           (has_same_place(*node, load) || lie_side_by_side(*node, load));
  };
  return size_of(load.memory_type) >= sizeof(int32_t) &&
         std::ranges::all_of(graph.blocks_of(loop),
                             [&](const Block* block) { return std::ranges::all_of(block->nodes, leaves_it_known); });
}

void carry_round_loop(Graph& graph, const Loop& loop, Node* first) {
  std::vector<Node*> values_at_end(graph.blocks_of(loop).size()), phis;
  auto at_end_of = [&](const Block* block) {
    return loop.contains(block) ? values_at_end[block->index - loop.header->index] : first;
  };
  for (Block* block : graph.blocks_of(loop)) {
    Node* value = block->predecessors.size() == 1 ? at_end_of(block->predecessors[0])
                                                  : phis.emplace_back(graph.new_phi(block, first->type));
    for (Node* node : block->nodes) {
      if (!has_address(node->opcode) || node->location != first->location || !has_same_place(*node, *first)) continue;
      node->is(Opcode::kLoad) ? node->replacement = value : value = node->input(2);
    }
    values_at_end[block->index - loop.header->index] = value;
  }
  for (Node* phi : phis) {
    for (const Block* predecessor : phi->block->predecessors) graph.append_input(phi, at_end_of(predecessor));
  }
}

}  // namespace weft::jit
