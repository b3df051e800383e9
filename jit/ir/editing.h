// Changes to a graph that several passes make. Those that touch edges leave the analysis of control flow stale.
#pragma once

#include "base/function_ref.h"
#include "jit/ir/graph.h"

namespace weft::jit {

// In no block yet. It shares the original's state.
Node* copy_node(Graph& graph, const Node& original);
void insert_before_terminator(Block* block, Node* node);

// Moves the nodes from `position` on, and the successors, to a new block. `block` is left without a terminator.
Block* split_block(Graph& graph, Block* block, size_t position);
// Turns a Branch or a Switch into a Jump.
void keep_only_successor(Block* block, size_t kept);

// Replaces values in states. As nodes share states, it copies those that change, each once.
class StateRewriter {
 public:
  // Only one can be in use at a time.
  StateRewriter(Graph& graph, FunctionRef<Node*(Node*)> substitute)
      : graph_(graph), substitute_(substitute), mark_(graph.new_visit_mark()) {}

  FrameState* rewrite(FrameState* state);
  // To be called when `substitute` starts to give other answers.
  void forget_copies() { mark_ = graph_.new_visit_mark(); }

 private:
  Graph& graph_;
  FunctionRef<Node*(Node*)> substitute_;
  uint32_t mark_;
};

}  // namespace weft::jit
