// What the front end does as it builds, done again after other passes have changed the graph.
#include <algorithm>
#include <unordered_map>

#include "jit/frontend/folding.h"
#include "jit/frontend/known_memory.h"
#include "jit/ir/control_flow.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

class Simplifier {
 public:
  explicit Simplifier(Graph& graph)
      : graph_(graph), computed_(&graph.arena()), tested_(&graph.arena()), memory_(graph.blocks.size()) {}

  bool run() {
    for (Block* block : graph_.blocks) {
      enter(block);
      for (size_t i = 0; i < block->nodes.size(); ++i) visit(block, i);
      has_changed_ |= std::erase(block->nodes, nullptr) != 0;
    }
    if (has_changed_) graph_.apply_replacements();
    if (!has_cut_edges_) return has_changed_;
    analyze_control_flow(graph_);
    simplify_phis(graph_);
    return true;
  }

 private:
  struct PassedTest {
    Condition condition;
    const Block* block;
  };

  static uint64_t key_of(const Node& node) {
    uint64_t key = 0;
    for (const Node* input : node.inputs) key = key << 32 ^ key >> 32 ^ input->id;
    return key;
  }

  void enter(Block* block) {
    std::span<Block* const> predecessors = block->predecessors;
    auto is_visited = [&](const Block* predecessor) { return predecessor->index < block->index; };
    KnownMemory& memory = memory_[block->index];
    if (block->is_loop_header()) return enter_loop(*block->loop, memory);
    if (predecessors.empty() || !std::all_of(predecessors.begin(), predecessors.end(), is_visited)) return;
    memory = memory_[predecessors[0]->index];
    for (const Block* other : predecessors.subspan(1)) memory.intersect(memory_[other->index]);
    const Node* test = predecessors[0]->terminator();
    if (predecessors.size() != 1 || !test->is(Opcode::kBranch)) return;
    bool holds = predecessors[0]->successors[0] == block;
    tested_.emplace(key_of(*test),
                    PassedTest{holds ? test->condition : negate(test->condition, test->input(0)->type), block});
  }

  // What was known before a loop stays so unless the loop may change it.
  void enter_loop(const Loop& loop, KnownMemory& memory) {
    constexpr size_t kMostBlocks = 40;
    const Block* before = loop.header->dominator;
    auto is_expected = [&](const Block* from) { return from == before || loop.contains(from); };
    if (!std::ranges::all_of(loop.header->predecessors, is_expected)) return;
    memory = memory_[before->index];
    if (graph_.blocks_of(loop).size() > kMostBlocks) return memory.keep_immutable();
    for (const Block* block : graph_.blocks_of(loop)) {
      for (const Node* node : block->nodes) memory.forget_what_may_change(*node);
    }
  }

  void visit(Block* block, size_t position) {
    Node* node = block->nodes[position];
    for (Node*& input : node->inputs) input = resolve(input);
    if (node->is(Opcode::kGuard)) return visit_guard(block, position);
    if (node->is(Opcode::kBranch)) {
      if (std::optional<bool> outcome = decide(*node)) {
        Graph::remove_edge(block, *outcome ? 1 : 0);
        make_terminator(node, Opcode::kJump);
      }
      return;
    }
    KnownMemory& memory = memory_[block->index];
    if (node->lane != BasicType::kVoid) return memory.keep_immutable();
    has_changed_ |= canonicalize(graph_, *node);
    node->replacement = node->is(Opcode::kLoad) ? known_value(*node, memory) : equivalent_of(node);
    node->replacement ? void(has_changed_ = true) : memory.update(node);
  }

  void visit_guard(Block* block, size_t position) {
    Node* guard = block->nodes[position];
    std::optional<bool> outcome = decide(*guard);
    if (!outcome) {
      tested_.emplace(key_of(*guard), PassedTest{guard->condition, block});
    } else if (*outcome) {
      block->nodes[position] = nullptr;
    } else {
      while (!block->successors.empty()) Graph::remove_edge(block, block->successors.size() - 1);
      block->nodes.resize(position + 1);
      block->cases = {};
      make_terminator(guard, Opcode::kDeoptimize);
    }
  }

  void make_terminator(Node* test, Opcode opcode) {
    test->opcode = opcode;
    test->inputs = {};
    has_cut_edges_ = true;
  }

  std::optional<bool> decide(const Node& test) const {
    std::optional<bool> outcome = fold_condition(test.condition, test.input(0), test.input(1));
    Type type = test.input(0)->type;
    if (outcome || is_floating(type)) return outcome;
    for (auto [entry, end] = tested_.equal_range(key_of(test)); entry != end; ++entry) {
      auto [condition, block] = entry->second;
      bool holds = implies(condition, test.condition);
      if ((holds || implies(condition, negate(test.condition, type))) && block->dominates(test.block)) return holds;
    }
    return std::nullopt;
  }

  static Node* known_value(const Node& load, const KnownMemory& memory) {
    Node* known = may_merge_or_remove(load.mode) ? memory.find(load) : nullptr;
    if (!known || known->is(Opcode::kLoad)) return known;
    return size_of(load.memory_type) >= sizeof(int32_t) ? known->input(2) : nullptr;
  }

  Node* equivalent_of(Node* node) {
    bool is_computation = (node->effects() & ~(kPinned | kCommutes)) == 0;
    if (!is_computation || node->inputs.empty()) return nullptr;
    const Node* first = node->input(0);
    if (node->is(Opcode::kClassOf) && (first->is(Opcode::kNew) || first->is(Opcode::kNewArray))) return first->input(0);
    if (node->is(Opcode::kArrayLength) && first->is(Opcode::kNewArray)) return first->input(1);
    if (node->is(Opcode::kSelect)) {
      if (std::optional<bool> outcome = fold_condition(node->condition, first, node->input(1)))
        return node->input(*outcome ? 2 : 3);
    }
    if (Node* folded = fold(graph_, *node)) return folded;
    uint64_t key = key_of(*node);
    for (auto [entry, end] = computed_.equal_range(key); entry != end; ++entry) {
      if (computes_the_same(*entry->second, *node) && entry->second->block->dominates(node->block))
        return entry->second;
    }
    computed_.emplace(key, node);
    return nullptr;
  }

  Graph& graph_;
  std::pmr::unordered_multimap<uint64_t, Node*> computed_;
  std::pmr::unordered_multimap<uint64_t, PassedTest> tested_;  // The key tells two inputs exactly.
  std::vector<KnownMemory> memory_;                            // At the end of each block.
  bool has_changed_ = false, has_cut_edges_ = false;
};

}  // namespace

bool simplify(Graph& graph) { return Simplifier(graph).run(); }

}  // namespace weft::jit
