// What the graph builder must know of a method's bytecode before it reads it: the blocks, an order in which each
// follows its forward predecessors, the loops, and which locals are live.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "objects/method.h"

namespace weft::jit {

class FlowAnalysis {
 public:
  using BlockIndex = uint32_t;

  struct Block {
    uint32_t start = 0, end = 0;  // Empty for the block that stands before the header of an on-stack replacement.
    bool is_loop_header = false;  // The target of an edge from itself or from a later block.
    uint16_t loop_depth = 0;
    uint32_t loop = 0;  // Numbers the loop headers.
  };

  // With `osr_bci`, control enters there. Blocks, handlers, loops and locals multiply each other's cost, so the
  // analysis leaves off after `most_steps`, each of about a nanosecond.
  FlowAnalysis(const Method& method, std::optional<uint32_t> osr_bci = std::nullopt, uint64_t most_steps = UINT64_MAX);

  // If not, nothing else may be asked.
  bool is_complete() const { return steps_ <= most_steps_; }

  // The reachable blocks in reverse postorder, so the entry is first.
  std::span<const Block> blocks() const { return blocks_; }
  const Block& block_at(uint32_t bci) const { return blocks_[block_at_[bci]]; }
  // Where a jump, a fall-through or an exception from `from` to `bci` leads.
  BlockIndex successor(const Block& from, uint32_t bci) const;
  // If not, a loop has several entries, and nothing is known of which blocks it holds.
  bool is_reducible() const { return is_reducible_; }
  bool has_loops() const { return loop_count_ != 0; }
  // Whether the instruction at `bci`, one after it or a handler of theirs may read the local as it is now.
  // Of a long or a double, only the first slot is live.
  bool is_live(uint32_t bci, uint32_t local) const { return test(live_, bci, local); }
  // Of a local that is live at `bci`.
  BasicType type_of_local(uint32_t bci, uint32_t local) const;
  bool is_assigned_in_loop(const Block& header, uint32_t local) const { return test(assigned_, header.loop, local); }

 private:
  struct Graph;

  void find_blocks(Graph& graph) const;
  void link_blocks(Graph& graph);
  void order_blocks(Graph& graph);
  void find_loops(const Graph& graph);
  void find_live_locals(const Graph& graph);
  bool spend(uint64_t steps) {
    steps_ += steps;
    return is_complete();
  }
  bool test(const std::vector<uint64_t>& sets, uint32_t set, uint32_t local) const {
    return sets[size_t{set} * words_ + local / 64] >> (local % 64) & 1;
  }

  const Method& method_;
  std::optional<uint32_t> osr_bci_;
  uint64_t most_steps_, steps_ = 0;
  std::vector<Block> blocks_;
  std::vector<BlockIndex> block_at_;  // By the bci where it starts.
  uint32_t words_;                    // In a set of locals.
  std::vector<uint64_t> live_;        // A set for each bci.
  std::vector<uint64_t> assigned_;    // A set for each loop.
  uint32_t loop_count_ = 0;
  bool is_reducible_ = true;
};

inline bool covers(const ExceptionHandler& handler, uint32_t bci) { return handler.start <= bci && bci < handler.end; }

}  // namespace weft::jit
