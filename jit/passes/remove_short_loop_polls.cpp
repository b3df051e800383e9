#include "jit/passes/counted_loop.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

// Whatever surrounds the loop still polls, so this bounds the work between two polls.
constexpr int64_t kMostIterations = 256;

bool is_short(Graph& graph, const Loop& loop) {
  LoopEntry entry(graph, loop);
  std::optional<Counter> counter = entry.exists() ? find_counter(loop, entry) : std::nullopt;
  std::optional<int64_t> count = counter ? count_iterations(*counter, entry) : std::nullopt;
  return count && *count <= kMostIterations;
}

}  // namespace

bool remove_short_loop_polls(Graph& graph) {
  bool changed = false;
  for (const Loop* loop : graph.loops) {
    ArenaVector<Node*>& nodes = loop->header->nodes;
    if (!loop->is_innermost || !nodes[0]->is(Opcode::kPoll) || !is_short(graph, *loop)) continue;
    nodes.erase(nodes.begin());
    changed = true;
  }
  return changed;
}

}  // namespace weft::jit
