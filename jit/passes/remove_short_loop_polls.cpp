#include "jit/passes/counted_loop.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

// Whatever surrounds the loop still polls, so this bounds the work between two polls.
constexpr int64_t kMostIterations = 256;

bool is_short(Graph& graph, const Loop& loop) {
  LoopEntry entry(graph, loop);
  std::optional<Counter> counter = entry.exists() ? find_counter(loop, entry) : std::nullopt;
  if (!counter) return false;
  const Node *first = entry.initial_value(counter->phi), *limit = counter->limit;
  if (!first->is_constant() || !limit->is_constant()) return false;
  int64_t beyond = limit->value + counter->step;
  bool may_wrap = beyond != static_cast<int32_t>(beyond);
  return !may_wrap && (limit->value - first->value) / counter->step <= kMostIterations;
}

}  // namespace

void remove_short_loop_polls(Graph& graph) {
  for (const Loop* loop : graph.loops) {
    ArenaVector<Node*>& nodes = loop->header->nodes;
    if (loop->is_innermost && nodes[0]->is(Opcode::kPoll) && is_short(graph, *loop)) nodes.erase(nodes.begin());
  }
}

}  // namespace weft::jit
