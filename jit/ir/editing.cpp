#include "jit/ir/editing.h"

#include <algorithm>
#include <utility>

namespace weft::jit {

Node* copy_node(Graph& graph, const Node& original) {
  Node* copy = graph.new_node(original.opcode, original.type, original.inputs);
  Node members = original;
  members.id = copy->id;
  members.inputs = copy->inputs;
  members.input_capacity = 0;
  members.block = nullptr;
  *copy = members;
  return copy;
}

void insert_before_terminator(Block* block, Node* node) {
  node->block = block;
  block->nodes.insert(block->nodes.end() - 1, node);
}

Block* split_block(Graph& graph, Block* block, size_t position) {
  Block* rest = graph.new_block();
  rest->nodes.assign(block->nodes.begin() + static_cast<ptrdiff_t>(position), block->nodes.end());
  block->nodes.resize(position);
  for (Node* node : rest->nodes) node->block = rest;
  rest->successors.swap(block->successors);
  for (Block* successor : rest->successors) std::ranges::replace(successor->predecessors, block, rest);
  rest->cases = std::exchange(block->cases, {});
  rest->shares = std::exchange(block->shares, {});
  std::swap(rest->probability, block->probability);
  rest->is_cold = block->is_cold;
  return rest;
}

void keep_only_successor(Block* block, size_t kept) {
  for (size_t i = block->successors.size(); i-- > 0;) {
    if (i != kept) Graph::remove_edge(block, i);
  }
  block->terminator()->opcode = Opcode::kJump;
  block->terminator()->inputs = {};
  block->cases = {};
  block->probability = 0.5F;
}

FrameState* StateRewriter::rewrite(FrameState* state) {
  if (!state) return nullptr;
  if (state->visit_mark == mark_) return state->rewritten;
  FrameState* caller = rewrite(state->caller);
  bool changes = caller != state->caller;
  for_each_scope_value(*state, [&](Node* value) { changes = changes || substitute_(value) != value; });
  FrameState* result = state;
  if (changes) {
    result = graph_.arena().make<FrameState>(*state);
    result->caller = caller;
    result->values = graph_.arena().copy<Node*>(state->values);
    for_each_scope_value(*result, [&](Node*& value) { value = substitute_(value); });
  }
  state->visit_mark = mark_;
  return state->rewritten = result;
}

}  // namespace weft::jit
