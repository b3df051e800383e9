// A loop of a few known iterations becomes straight code. Another counted loop gets a main loop in front, which runs
// several iterations for each test and poll, and is itself left with the remainder.
#include <algorithm>

#include "jit/ir/builder.h"
#include "jit/ir/editing.h"
#include "jit/passes/counted_loop.h"
#include "jit/passes/loop_copier.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

constexpr int64_t kMostIterationsUnrolledFully = 16;
constexpr size_t kMostNodesUnrolledFully = 400, kMostNodesInMainLoop = 96;
constexpr int kMostCopiesInMainLoop = 4;

bool unroll_fully(Graph& graph, const Loop& loop) {
  LoopEntry entry(graph, loop);
  std::optional<Counter> counter = loop.is_innermost && entry.exists() ? find_counter(loop, entry) : std::nullopt;
  std::optional<int64_t> count = counter ? count_iterations(*counter, entry) : std::nullopt;
  if (!count || *count > kMostIterationsUnrolledFully ||
      static_cast<size_t>(*count) * size_of_loop(graph, loop) > kMostNodesUnrolledFully)
    return false;
  Block* test = counter->test;
  size_t stays = staying_successor(loop, *test);
  LoopCopier copier(graph, loop);
  LoopCopier::OpenEdge edge = copier.entry();
  for (int64_t i = 0; i < *count; ++i) {
    edge = copier.copy_iteration(edge);
    keep_only_successor(copier.copy_of(test), stays);
  }
  copier.enter_loop(edge);
  copier.finish();
  keep_only_successor(test, 1 - stays);
  if (loop.header->nodes[0]->is(Opcode::kPoll)) loop.header->nodes.erase(loop.header->nodes.begin());
  return true;
}

bool unroll_partly(Graph& graph, const Loop& loop) {
  constexpr int64_t kLargestStep = 1 << 16;
  constexpr float kRemainderGoesOn = 0.6F;
  LoopEntry entry(graph, loop);
  if (!entry.exists() || !repays_unrolling(graph, loop)) return false;
  std::optional<Counter> counter = find_counter(loop, entry);
  size_t size = size_of_loop(graph, loop);
  int copies = kMostCopiesInMainLoop;
  while (copies * size > kMostNodesInMainLoop) copies /= 2;
  if (!counter || copies < 2 || std::abs(counter->step) > kLargestStep) return false;

  Block* test = counter->test;
  size_t stays = staying_successor(loop, *test);
  auto place = static_cast<size_t>(std::ranges::find(loop.header->phis, counter->phi) - loop.header->phis.begin());
  int64_t step = counter->step;
  LoopCopier copier(graph, loop);
  Builder build(graph, copier.entry().block);
  Node* limit = short_of_limit(build, counter->limit, (copies - 1) * step);
  LoopCopier::OpenEdge header = copier.begin_loop(copier.entry());
  LoopCopier::OpenEdge edge = {graph.new_block(), header.values}, remainder = {graph.new_block(), header.values};
  build.set_block(header.block);
  build.branch(step > 0 ? Condition::kLess : Condition::kGreater, header.values[place], limit, edge.block,
               remainder.block);
  header.block->probability = 1 - static_cast<float>(copies) / loop.iterations;
  for (int i = 1; i <= copies; ++i) {
    edge = copier.copy_iteration(edge, i == 1);
    keep_only_successor(copier.copy_of(test), stays);
    build.set_block(edge.block);
    edge.values[place] = build.binary(Opcode::kAdd, header.values[place], graph.constant(limit->type, i * step));
  }
  copier.close_loop(header, edge);
  copier.enter_loop(remainder);
  copier.finish();
  test->probability = stays == 0 ? kRemainderGoesOn : 1 - kRemainderGoesOn;
  return true;
}

}  // namespace

bool unroll_short_loops(Graph& graph) { return transform_loops(graph, unroll_fully); }

bool unroll_loops(Graph& graph) { return transform_loops(graph, unroll_partly); }

}  // namespace weft::jit
