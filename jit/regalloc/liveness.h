// Numbers the instructions, and finds where each value is live and where it is wanted.
#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// Positions follow Graph::blocks. A block takes one for its phis and then one for each node.
class Liveness {
 public:
  struct Use {
    Node* value;
    bool is_last;
  };

  // A use by an instruction or a phi, as opposed to a state, in a block that is not cold.
  struct Demand {
    uint32_t position;
    float frequency;
  };

  // From the first position at which the value's slot may be written to the last at which it may be read.
  struct Range {
    uint32_t first = 0, last = 0;
  };

  struct LoopSummary {
    uint32_t pressure[2] = {};  // The most values live at once outside cold blocks: general, floating.
    float call_frequency = 0;
  };

  explicit Liveness(const Graph& graph);

  uint32_t position_count() const { return block_starts_.back(); }
  uint32_t start_of(const Block& block) const { return block_starts_[block.index]; }
  uint32_t end_of(const Block& block) const { return block_starts_[block.index + 1]; }
  uint32_t start_of(const Loop& loop) const { return start_of(*loop.header); }
  uint32_t end_of(const Loop& loop) const { return block_starts_[loop.end]; }

  // All inputs, and then the values of the state that are not constants, in the order of for_each_state_value().
  std::span<const Use> uses_at(uint32_t position) const {
    return {uses_.data() + first_uses_[position], uses_.data() + first_uses_[position + 1]};
  }
  uint32_t first_use_index(uint32_t position) const { return first_uses_[position]; }
  size_t use_count() const { return uses_.size(); }
  // Without the block's own phis.
  std::span<Node* const> live_in(const Block& block) const { return live_in_[block.index]; }
  bool is_used(const Node& value) const { return is_used_[value.id]; }
  Range range_of(const Node& value) const { return ranges_[value.id]; }
  const LoopSummary& summary_of(const Loop& loop) const { return loops_[loop.header->index]; }

  // Instructions from `position`, which is in `block`, to the next demand, going round loops. Leaving one is far.
  uint32_t distance_to_demand(const Node& value, const Block& block, uint32_t position) const;
  // The summed frequency of the demands in [start, end).
  float demand_between(const Node& value, uint32_t start, uint32_t end) const;

 private:
  std::span<const Demand> demands_of(const Node& value) const {
    return {demands_.data() + first_demands_[value.id], demands_.data() + first_demands_[value.id + 1]};
  }
  template <typename Visit>
  void for_each_use_in(const Block& block, Visit&& visit) const;
  void list_uses();
  void list_demands();
  void find_live_blocks();
  void find_last_uses();

  const Graph& graph_;
  std::vector<uint32_t> block_starts_;
  std::vector<uint32_t> first_uses_;
  std::vector<Use> uses_;
  std::vector<uint32_t> first_demands_;
  std::vector<Demand> demands_;
  ArenaVector<ArenaVector<Node*>> live_in_;
  std::vector<uint8_t> is_used_;
  std::vector<Range> ranges_;
  std::vector<uint32_t> edge_indices_;  // For a block that jumps: its place among its successor's predecessors.
  std::vector<LoopSummary> loops_;
};

}  // namespace weft::jit
