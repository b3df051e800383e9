// Where one object that escapes on some paths is virtual, and where it is real. See escape_analysis.h.
#pragma once

#include <span>
#include <vector>

#include "jit/ir/graph.h"

namespace weft::jit {

// Before the node at `position`. A phi uses its input at the end of the predecessor.
struct UsePlace {
  static constexpr uint32_t kEnd = UINT32_MAX - 1;

  Block* block;
  uint32_t position;
};

class Materialization {
 public:
  // `users` are the blocks with any use of `object`, those of states too.
  Materialization(Graph& graph, Node* object, std::span<Block* const> users);

  bool is_live_on_entry(const Block* block) const { return blocks_[block->index].is_live; }
  // False if the object would have to be real from its definition on.
  bool make_real_at(UsePlace place);
  bool is_real_at(UsePlace place) const { return blocks_[place.block->index].real_from <= place.position; }
  // In how many places it is made, and how often.
  size_t place_count() const;
  float frequency() const;
  // Adds the Materialize nodes, and has the real uses take those. Places mean nothing afterwards.
  void apply();

 private:
  static constexpr uint32_t kNever = UINT32_MAX;

  struct InBlock {
    bool is_live = false;
    uint32_t real_from = kNever;  // 0 if it arrives so, or else just after `checkpoint`.
    Node* checkpoint = nullptr;
    Node* real_at_end = nullptr;
  };

  Node* real_on_entry(Block* block, std::vector<Node*>& phis);

  Graph& graph_;
  Node* object_;
  std::vector<InBlock> blocks_;  // By index.
};

}  // namespace weft::jit
