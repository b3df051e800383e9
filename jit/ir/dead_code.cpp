#include "jit/ir/dead_code.h"

namespace weft::jit {

bool remove_dead_code(Graph& graph) {
  std::vector<uint8_t> needed(graph.node_id_limit());
  std::vector<Node*> pending;
  auto need = [&](Node* node) {
    if (needed[node->id]) return;
    needed[node->id] = true;
    pending.push_back(node);
  };
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (!node->is_removable_if_unused()) need(node);
    }
  }
  uint32_t mark = graph.new_visit_mark();
  while (!pending.empty()) {
    Node* node = pending.back();
    pending.pop_back();
    for (Node* input : node->inputs) need(input);
    for_each_unvisited_state_value(node->state, mark, need);
  }
  auto is_dead = [&](Node* node) { return !needed[node->id]; };
  size_t removed = 0;
  for (Block* block : graph.blocks)
    removed += std::erase_if(block->phis, is_dead) + std::erase_if(block->nodes, is_dead);
  return removed != 0;
}

std::vector<uint32_t> count_uses(Graph& graph) {
  std::vector<uint32_t> uses(graph.node_id_limit());
  uint32_t mark = graph.new_visit_mark();
  for (const Block* block : graph.blocks) {
    for (const auto* nodes : {&block->phis, &block->nodes}) {
      for (const Node* node : *nodes) {
        for (Node* input : node->inputs) ++uses[resolve(input)->id];
        for_each_unvisited_state_value(node->state, mark, [&](Node* value) { ++uses[resolve(value)->id]; });
      }
    }
  }
  return uses;
}

}  // namespace weft::jit
