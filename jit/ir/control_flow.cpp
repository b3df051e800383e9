#include "jit/ir/control_flow.h"

#include <algorithm>
#include <utility>

namespace weft::jit {
namespace {

constexpr uint32_t kUnreached = UINT32_MAX;
// A profile cannot tell more from this many.
constexpr float kMostIterations = 100;
constexpr float kHighestFrequency = 1e15F;

// The successor that the search takes last comes first in reverse postorder, and so becomes the fall-through.
Block* successor_to_search(const Block& block, size_t step) {
  size_t count = block.successors.size();
  bool second_is_likelier = count == 2 && block.probability < 0.5F;
  return block.successors[second_is_likelier ? step : count - 1 - step];
}

void sort_in_reverse_postorder(Graph& graph) {
  for (Block* block : graph.blocks) {
    block->index = kUnreached;
    block->dominator = nullptr;
    block->loop = nullptr;
  }
  std::vector<Block*> postorder;
  postorder.reserve(graph.blocks.size());
  std::vector<std::pair<Block*, size_t>> stack = {{graph.entry(), 0}};
  graph.entry()->index = 0;
  while (!stack.empty()) {
    auto& [block, step] = stack.back();
    if (step == block->successors.size()) {
      postorder.push_back(block);
      stack.pop_back();
    } else if (Block* next = successor_to_search(*block, step++); next->index == kUnreached) {
      next->index = 0;
      stack.emplace_back(next, 0);
    }
  }
  for (Block* block : graph.blocks) {
    if (block->index != kUnreached) continue;
    for (size_t i = block->successors.size(); i-- > 0;) {
      if (block->successors[i]->index != kUnreached) Graph::remove_edge(block, i);
    }
  }
  graph.blocks.assign(postorder.rbegin(), postorder.rend());
  for (uint32_t i = 0; i < graph.blocks.size(); ++i) graph.blocks[i]->index = i;
}

Block* common_dominator(Block* first, Block* second) {
  while (first != second) {
    Block*& later = first->index > second->index ? first : second;
    later = later->dominator;
  }
  return first;
}

// The iteration of Cooper, Harvey and Kennedy.
void find_dominators(Graph& graph) {
  for (bool changed = true; changed;) {
    changed = false;
    for (Block* block : std::span(graph.blocks).subspan(1)) {
      Block* dominator = nullptr;
      for (Block* predecessor : block->predecessors) {
        if (!predecessor->dominator && predecessor != graph.entry()) continue;
        dominator = dominator ? common_dominator(dominator, predecessor) : predecessor;
      }
      changed |= dominator != block->dominator;
      block->dominator = dominator;
      block->dominator_depth = dominator->dominator_depth + 1;
    }
  }
}

void number_dominator_tree(Graph& graph) {
  for (Block* block : graph.blocks) block->dominated_count = 1;
  for (size_t i = graph.blocks.size(); i-- > 1;) {
    Block* block = graph.blocks[i];
    block->first_dominated = block->dominator->dominated_count;  // For now, counted from the dominator.
    block->dominator->dominated_count += block->dominated_count;
  }
  for (Block* block : std::span(graph.blocks).subspan(1)) block->first_dominated += block->dominator->first_dominated;
}

// Inner loops first, each by walking back from its back edges and stepping over the loops found so far.
void find_loops(Graph& graph) {
  graph.loops.clear();
  std::vector<Block*> pending;
  for (size_t i = graph.blocks.size(); i-- > 0;) {
    Block* header = graph.blocks[i];
    for (Block* predecessor : header->predecessors) {
      if (predecessor->index >= i && header->dominates(predecessor)) pending.push_back(predecessor);
    }
    if (pending.empty()) continue;
    Loop* loop = graph.loops.emplace_back(graph.arena().make<Loop>());
    loop->header = header;
    header->loop = loop;
    while (!pending.empty()) {
      Block* block = pending.back();
      pending.pop_back();
      if (Loop* outermost = block->loop) {
        while (outermost->parent) outermost = outermost->parent;
        if (outermost == loop) continue;
        outermost->parent = loop;
        loop->is_innermost = false;
        block = outermost->header;
      } else {
        block->loop = loop;
      }
      pending.insert(pending.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }
  std::reverse(graph.loops.begin(), graph.loops.end());
}

// Loop::end first counts the loop's blocks, and then is the cursor at which they are placed.
void make_loops_contiguous(Graph& graph) {
  if (graph.loops.empty()) return;
  for (Block* block : graph.blocks) {
    for (Loop* loop = block->loop; loop; loop = loop->parent) ++loop->end;
  }
  uint32_t outside = 0;
  std::vector<Block*> unordered(graph.blocks.begin(), graph.blocks.end());
  for (Block* block : unordered) {
    Loop* loop = block->loop;
    if (block->is_loop_header()) {
      uint32_t& enclosing = loop->parent ? loop->parent->end : outside;
      loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
      enclosing += std::exchange(loop->end, enclosing);
    }
    block->index = (loop ? loop->end : outside)++;
    graph.blocks[block->index] = block;
  }
}

bool is_cold_edge(const Block& from, const Block& to) {
  return from.is_cold || (from.terminator()->is(Opcode::kCatch) && from.successors[0] != &to);
}

void spread_coldness(Graph& graph) {
  for (Block* block : std::span(graph.blocks).subspan(1)) {
    block->is_cold |= std::all_of(block->predecessors.begin(), block->predecessors.end(), [&](Block* predecessor) {
      return predecessor->index >= block->index || is_cold_edge(*predecessor, *block);
    });
  }
  for (size_t i = graph.blocks.size(); i-- > 0;) {
    Block* block = graph.blocks[i];
    if (block->terminator()->is(Opcode::kReturn)) continue;
    block->is_cold |=
        std::all_of(block->successors.begin(), block->successors.end(), [](Block* next) { return next->is_cold; });
  }
}

// Follows one execution of the first of `blocks` through the others, and returns how much of it comes back.
float spread_frequency(std::span<Block* const> blocks) {
  const Block* first = blocks.front();
  for (Block* block : blocks) block->frequency = block == first ? 1 : 0;
  float returning = 0;
  for (Block* block : blocks) {
    if (block != first) {
      // A loop's exits can add up to more than went in.
      const Loop* around = block->is_loop_header() ? block->loop->parent : block->loop;
      block->frequency = std::min(block->frequency, around ? around->header->frequency : 1);
      if (block->is_loop_header())
        block->frequency = std::min(block->frequency * block->loop->iterations, kHighestFrequency);
    }
    float total = 0;
    for (size_t i = 0; i < block->successors.size(); ++i) total += block->edge_weight(i);
    for (size_t i = 0; i < block->successors.size(); ++i) {
      Block* successor = block->successors[i];
      float flow = block->frequency * block->edge_weight(i) / total;
      if (successor == first) returning += flow;
      if (successor->index > block->index) successor->frequency += flow;
    }
  }
  return returning;
}

void estimate_frequencies(Graph& graph) {
  // Deeper than this, the cost would grow with the square of the depth.
  constexpr uint32_t kDeepestMeasured = 8;
  for (size_t i = graph.loops.size(); i-- > 0;) {
    Loop& loop = *graph.loops[i];
    if (loop.depth > kDeepestMeasured) continue;
    float returning = spread_frequency(graph.blocks_of(loop));
    loop.iterations = 1 / std::max(1 - returning, 1 / kMostIterations);
  }
  spread_frequency(graph.blocks);
}

}  // namespace

void analyze_control_flow(Graph& graph) {
  sort_in_reverse_postorder(graph);
  find_dominators(graph);
  number_dominator_tree(graph);
  find_loops(graph);
  make_loops_contiguous(graph);
  spread_coldness(graph);
  estimate_frequencies(graph);
}

}  // namespace weft::jit
