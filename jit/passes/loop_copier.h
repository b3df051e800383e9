// Copies of a loop's body, from which peeling, unrolling and unswitching are built:
//
//   LoopCopier copier(graph, loop);      the edge into the loop is now open
//   auto copy = copier.copy_iteration(copier.entry());
//   copier.enter_loop(copy);             ... and closed again
//   copier.finish();
//
// A copy leaves by the loop's own exits. The analysis of control flow must stay as it was until finish().
#pragma once

#include <vector>

#include "jit/ir/graph.h"

namespace weft::jit {

class LoopCopier {
 public:
  // A block that has no terminator yet, and what the header's phis would be if it jumped there.
  struct OpenEdge {
    Block* block;
    std::vector<Node*> values;
  };

  // LoopEntry::exists() holds for the loop.
  LoopCopier(Graph& graph, const Loop& loop);

  const OpenEdge& entry() const { return entry_; }
  // Goes on from `from` with one iteration, and returns where that would go round again.
  OpenEdge copy_iteration(const OpenEdge& from, bool keeps_poll = false);
  // In the latest iteration.
  Block* copy_of(const Block* block) const { return blocks_[block->index - loop_.header->index]; }
  // Goes on in the header of a new loop, whose phis are the values returned.
  OpenEdge begin_loop(const OpenEdge& from);
  void close_loop(const OpenEdge& header, const OpenEdge& last);
  // Goes on in the original loop. Once.
  void enter_loop(const OpenEdge& from);
  // Gives what follows the loop its values from whichever copy was left.
  void finish();

 private:
  static constexpr uint32_t kOutside = UINT32_MAX;

  bool is_original(const Block* block) const { return block->id < first_new_block_ && loop_.contains(block); }
  uint32_t number_of(const Node* value) const { return value->id < numbers_.size() ? numbers_[value->id] : kOutside; }
  Node* in_iteration(size_t iteration, Node* value) const;
  void copy_edges(const Block& original, Block* copy);
  void join_back_edges(OpenEdge& next);
  Node* at_end_of(const Block* block, Node* value);
  void repair_uses_in(Block* block);

  Graph& graph_;
  const Loop& loop_;
  uint32_t first_new_block_;
  size_t entry_edge_ = 0;
  OpenEdge entry_;
  std::vector<uint32_t> numbers_;  // By id: counts the loop's values.
  uint32_t value_count_ = 0;
  std::vector<std::vector<Node*>> iterations_;  // The values of each copy, by number.
  std::vector<uint32_t> iteration_of_block_;    // By id.
  std::vector<Block*> blocks_;
  // By id, for the blocks behind the loop: the nearest dominator in which values from several copies can meet.
  std::vector<Block*> meeting_places_;
  std::vector<std::vector<Node*>> merged_;  // By the id of a meeting place and the number of a value.
};

// Nodes that cost something, in the whole loop.
size_t size_of_loop(const Graph& graph, const Loop& loop);
// Whether it is an innermost loop that runs long, and seldom calls.
bool repays_unrolling(const Graph& graph, const Loop& loop);
// Offers each loop that the graph has now to `transform`, inner ones first, until the graph has grown too large. It
// returns whether it has changed anything, and so does this.
bool transform_loops(Graph& graph, bool (*transform)(Graph&, const Loop&));

}  // namespace weft::jit
