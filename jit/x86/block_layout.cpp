#include "jit/x86/block_layout.h"

#include <algorithm>

namespace weft::jit {
namespace {

bool moves_nothing(const Move& move, const Allocation& allocation) {
  if (move.to == kNowhere) return true;
  return move.from == move.to &&
         (move.to != kInSlot || allocation.values[move.source->id].slot == allocation.values[move.target->id].slot);
}

bool only_jumps(const Block& block, const Allocation& allocation) {
  if (block.index == 0 || block.is_loop_header() || !block.nodes[0]->is(Opcode::kJump)) return false;
  const Block& next = *block.successors[0];
  std::span<const Move> moves = allocation.moves_in(allocation.jump_moves[block.index]);
  return (next.index > block.index || next.is_loop_header()) &&
         std::none_of(block.phis.begin(), block.phis.end(),
                      [&](const Node* phi) { return allocation.values[phi->id].is_stored_at_definition; }) &&
         std::all_of(moves.begin(), moves.end(), [&](const Move& move) { return moves_nothing(move, allocation); });
}

// A short way round that is too frequent to be cold, but would make the usual path jump over it.
bool is_seldom_detour(const Block& block) {
  constexpr float kSeldom = 0.03F;
  if (block.predecessors.size() != 1 || block.successors.size() != 1) return false;
  const Block& fork = *block.predecessors[0];
  return fork.terminator()->is(Opcode::kBranch) && fork.loop == block.loop &&
         fork.edge_weight(fork.successors[0] == &block ? 0 : 1) < kSeldom;
}

}  // namespace

BlockLayout::BlockLayout(const Graph& graph, const Allocation& allocation)
    : destinations(graph.blocks.begin(), graph.blocks.end()), is_aligned(graph.blocks.size()) {
  size_t count = graph.blocks.size();
  // Each block goes at twice its index, which leaves room for a header behind the end of its loop.
  std::vector<const Block*> places(2 * count);
  for (size_t i = count; i-- > 0;) {
    const Block& block = *graph.blocks[i];
    if (only_jumps(block, allocation))
      destinations[i] = destinations[block.successors[0]->index];
    else
      places[2 * i] = &block;
  }
  auto is_in_line = [](const Block* block) {
    return block && (block->index == 0 || (!block->is_cold && !is_seldom_detour(*block)));
  };

  for (const Loop* placed : graph.loops) {
    const Loop& loop = *placed;
    const Block* header = loop.header;
    if (header->is_cold) continue;
    size_t first = size_t{2} * header->index, last = size_t{2} * (loop.end - 1);
    while (!is_in_line(places[last])) last -= 2;
    const Block& latch = *places[last];
    auto leaves_loop = [&](const Block* next) { return !loop.contains(next); };
    if (&latch != header && latch.terminator()->is(Opcode::kJump) &&
        destinations[latch.successors[0]->index] == header && header->terminator()->is(Opcode::kBranch) &&
        std::any_of(header->successors.begin(), header->successors.end(), leaves_loop))
      std::swap(places[first], places[last + 1]);
    while (!is_in_line(places[first])) ++first;
    if (loop.is_innermost) is_aligned[places[first]->index] = true;
  }

  std::copy_if(places.begin(), places.end(), std::back_inserter(order), is_in_line);
  std::copy_if(places.begin(), places.end(), std::back_inserter(order),
               [&](const Block* block) { return block && !is_in_line(block); });
}

}  // namespace weft::jit
