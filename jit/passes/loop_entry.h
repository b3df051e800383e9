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
  // Whether it is on the spine, or runs in a good part of the iterations.
  bool runs_often(const Block* block) const;
  // See Hoisting.
  bool may_take_checks_from(const Block* block) const;
  bool is_invariant(const Node* value) const { return value->is_floating_constant() || !loop_.contains(value->block); }
  // What a phi of the header is in the first iteration; any other value as it is.
  Node* initial_value(Node* value) const;
  // The blocks that every complete iteration runs, in order.
  std::span<Block* const> spine() const { return spine_; }

  // Puts a node last before the loop. A guard gets the state for that place, and the reason for its `source`.
  Node* append(Node* node, const Block* source = nullptr);

 private:
  bool is_on_spine(const Block* block) const { return block->dominates(spine_.back()); }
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
