// Two ways to take an invariant test out of a loop without betting on its outcome.
#include <algorithm>

#include "jit/ir/builder.h"
#include "jit/ir/editing.h"
#include "jit/passes/loop_copier.h"
#include "jit/passes/loop_entry.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

bool is_worth_doubling(const Graph& graph, const Loop& loop, const LoopEntry& entry) {
  constexpr float kFewestIterations = 4;
  constexpr size_t kMostNodes = 120;
  return entry.exists() && loop.iterations >= kFewestIterations && size_of_loop(graph, loop) <= kMostNodes;
}

bool tests_invariants(const Node& test, const LoopEntry& entry) {
  return entry.is_invariant(test.input(0)) && entry.is_invariant(test.input(1));
}

bool peel_first_iteration(Graph& graph, const Loop& loop) {
  LoopEntry entry(graph, loop);
  auto has_invariant_guard = [&](const Block* block) {
    return std::ranges::any_of(
        block->nodes, [&](const Node* node) { return node->is(Opcode::kGuard) && tests_invariants(*node, entry); });
  };
  if (!is_worth_doubling(graph, loop, entry) || std::ranges::none_of(entry.spine(), has_invariant_guard)) return false;
  LoopCopier copier(graph, loop);
  copier.enter_loop(copier.copy_iteration(copier.entry()));
  copier.finish();
  return true;
}

bool unswitch_once(Graph& graph, const Loop& loop) {
  constexpr float kLeastShareOfIterations = 0.4F;
  LoopEntry entry(graph, loop);
  if (!loop.is_innermost || !is_worth_doubling(graph, loop, entry)) return false;
  std::span<Block* const> blocks = graph.blocks_of(loop);
  auto found = std::ranges::find_if(blocks, [&](const Block* block) {
    return block->terminator()->is(Opcode::kBranch) && tests_invariants(*block->terminator(), entry) &&
           block->frequency >= kLeastShareOfIterations * loop.header->frequency;
  });
  if (found == blocks.end()) return false;

  Block* choice = *found;
  const Node& test = *choice->terminator();
  LoopCopier copier(graph, loop);
  LoopCopier::OpenEdge holds = {graph.new_block(), copier.entry().values}, fails = {graph.new_block(), holds.values};
  holds.block->is_cold = choice->successors[0]->is_cold;
  fails.block->is_cold = choice->successors[1]->is_cold;
  copier.entry().block->probability = choice->probability;
  Builder(graph, copier.entry().block).branch(test.condition, test.input(0), test.input(1), holds.block, fails.block);
  LoopCopier::OpenEdge header = copier.begin_loop(fails);
  copier.close_loop(header, copier.copy_iteration(header, true));
  copier.enter_loop(holds);
  copier.finish();
  keep_only_successor(copier.copy_of(choice), 1);
  keep_only_successor(choice, 0);
  return true;
}

}  // namespace

bool peel_loops(Graph& graph) { return transform_loops(graph, peel_first_iteration); }

bool unswitch_loops(Graph& graph) { return transform_loops(graph, unswitch_once); }

}  // namespace weft::jit
