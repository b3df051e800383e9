// The edge into a loop, where passes put what they take out of it.
#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// Control flow has been analysed.
class LoopEntry {
 public:
  LoopEntry(Graph& graph, const Loop& loop);

  // Whether the loop is entered from one block, which leads nowhere else. Nothing else here works otherwise.
  bool exists() const { return preheader_ != nullptr; }
  bool may_speculate() const { return poll_ != nullptr; }
  bool is_invariant(const Node* value) const { return value->is_floating_constant() || !loop_.contains(value->block); }
  // What a phi of the header is in the first iteration; any other value as it is.
  Node* initial_value(Node* value) const;
  // The blocks that every complete iteration runs, in order.
  std::span<Block* const> spine() const { return spine_; }

  // Puts a node last before the loop. A guard gets the state and the reason for that place.
  Node* append(Node* node);

 private:
  FrameState* state();

  Graph& graph_;
  const Loop& loop_;
  Block* preheader_ = nullptr;
  size_t edge_ = 0;
  Node* poll_ = nullptr;
  FrameState* state_ = nullptr;
  ArenaVector<Block*> spine_;
};

}  // namespace weft::jit
