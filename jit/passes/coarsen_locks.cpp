// Where a lock is released and soon taken again, it is held throughout. The stretch between has no safepoint, call or
// other synchronisation, so the lock is held only a little longer, and nobody can see this thread hold it. Each way
// out of the stretch releases it.
#include <algorithm>
#include <optional>

#include "jit/ir/builder.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/editing.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

constexpr size_t kLongestStretch = 48, kMostWaysOut = 4;

// The exits that release what the graph itself has locked, and so cannot fail. None unless locks nest in all of it.
std::vector<Node*> find_matched_exits(const Graph& graph) {
  std::vector<Node*> exits;
  std::vector<std::optional<std::vector<const Node*>>> held_on_entry(graph.blocks.size());
  held_on_entry[0].emplace();
  for (const Block* block : graph.blocks) {
    std::vector<const Node*> held = held_on_entry[block->index].value_or(std::vector<const Node*>());
    for (Node* node : block->nodes) {
      if (node->is(Opcode::kMonitorEnter)) held.push_back(node->input(0));
      if (!node->is(Opcode::kMonitorExit) || held.empty()) continue;
      if (held.back() != node->input(0)) return {};
      held.pop_back();
      if (!block->is_cold) exits.push_back(node);
    }
    for (const Block* successor : block->successors) {
      auto& expected = held_on_entry[successor->index];
      if (expected && *expected != held) return {};
      expected = held;
    }
  }
  return exits;
}

size_t position_in_block(const Node* node) {
  return static_cast<size_t>(std::ranges::find(node->block->nodes, node) - node->block->nodes.begin());
}

size_t likelier_successor(const Block& block) { return block.edge_weight(1) > block.edge_weight(0) ? 1 : 0; }

// Follows the likeliest path. Null unless that comes to a MonitorEnter of the same object.
Node* find_next_enter(const Node* exit, std::vector<Node*>& ways_out) {
  const Block* block = exit->block;
  size_t position = position_in_block(exit) + 1;
  for (size_t length = 0; length < kLongestStretch && ways_out.size() <= kMostWaysOut; ++length) {
    Node* node = block->nodes[position++];
    if (node->is(Opcode::kMonitorEnter) && node->input(0) == exit->input(0)) return node;
    if (node->is(Opcode::kGuard) || node->is(Opcode::kBranch)) ways_out.push_back(node);
    if (node->is(Opcode::kJump) || node->is(Opcode::kBranch)) {
      block = block->successors[node->is(Opcode::kJump) ? 0 : likelier_successor(*block)];
      position = 0;
      if (block->predecessors.size() != 1) return nullptr;
    } else if ((node->effects() & (kSafepoint | kOrders | kEndsBlock)) || node->mode != AccessMode::kPlain) {
      return nullptr;
    }
  }
  return nullptr;
}

void release_on_way_out(Graph& graph, Node* test, Node* object) {
  Block* block = test->block;
  if (test->is(Opcode::kBranch)) {
    Block* edge = graph.split_edge(block, 1 - likelier_successor(*block));
    return insert_before_terminator(edge, graph.new_node(Opcode::kMonitorExit, Type::kVoid, {object}));
  }
  Block *passed = split_block(graph, block, position_in_block(test) + 1), *failed = graph.new_block();
  block->nodes.pop_back();
  Builder build(graph, block);
  build.branch(test->condition, test->input(0), test->input(1), passed, failed);
  build.set_block(failed);
  build.add(Opcode::kMonitorExit, Type::kVoid, {object});
  build.deoptimize(test->state, test->reason);
}

}  // namespace

bool coarsen_locks(Graph& graph) {
  bool changed = false;
  for (Node* exit : find_matched_exits(graph)) {
    std::vector<Node*> ways_out;
    Node* enter = find_next_enter(exit, ways_out);
    if (!enter) continue;
    for (Node* test : ways_out) release_on_way_out(graph, test, exit->input(0));
    std::erase(exit->block->nodes, exit);
    std::erase(enter->block->nodes, enter);
    if (!ways_out.empty()) analyze_control_flow(graph);
    changed = true;
  }
  return changed;
}

}  // namespace weft::jit
