// A pinned node names no check that makes it safe, but there is one on every path to it, and one that concerns
// invariant values has invariant operands. So pinned nodes move in order, and not from where every path has passed an
// invariant test that has had to stay behind.
#include <algorithm>

#include "jit/ir/editing.h"
#include "jit/ir/places.h"
#include "jit/passes/carry_loads.h"
#include "jit/passes/loop_entry.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

class InvariantHoister {
 public:
  InvariantHoister(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop), entry_(graph, loop) {}

  bool run() {
    if (!entry_.exists()) return false;
    find_writes();
    std::span<Block* const> blocks = graph_.blocks_of(loop_);
    std::vector<bool> is_blocked_at_end(blocks.size());
    size_t hoisted = 0;
    for (Block* block : blocks) {
      block_ = block;
      is_blocked_ = block != loop_.header && std::ranges::all_of(block->predecessors, [&](const Block* from) {
                      return from->index >= block->index || is_blocked_at_end[from->index - loop_.header->index];
                    });
      runs_often_ = entry_.runs_often(block);
      // Carrying looks at all of the loop, so the list has to be whole meanwhile.
      for (Node* node : block->nodes) hoisted += try_hoist(node);
      std::erase_if(block->nodes, [&](const Node* node) { return node->block != block; });
      is_blocked_at_end[block->index - loop_.header->index] = is_blocked_;
    }
    if (carried_.empty()) return hoisted != 0;
    for (Node* first : carried_) carry_round_loop(graph_, loop_, first);
    graph_.apply_replacements();
    simplify_phis(graph_);
    return true;
  }

 private:
  void find_writes() {
    for (const Block* block : graph_.blocks_of(loop_)) {
      for (const Node* node : block->nodes) {
        writes_anything_ |= node->may_write_anything();
        if (node->effects() & kWrites) written_.push_back(node->location);
      }
    }
    std::sort(written_.begin(), written_.end());
  }

  // Whether it may run before the loop, if not with the same result.
  bool may_move(const Node& node) const {
    uint16_t effects = node.effects();
    if (node.is(Opcode::kGuard)) return !is_blocked_ && entry_.may_take_checks_from(block_);
    if ((effects & ~(kReads | kPinned | kCommutes)) || !runs_often_) return false;
    if ((effects & kPinned) && is_blocked_) return false;
    // What makes an access to an unknown location safe can be anything.
    if (node.is(Opcode::kLoad) && node.location == kAnyLocation) return false;
    return !(effects & kReads) || !writes_anything_;
  }

  bool may_change(const Node& node) const {
    return (node.effects() & kReads) && std::ranges::binary_search(written_, node.location);
  }

  void try_carry(const Node& load) {
    constexpr size_t kMostCarried = 4;
    auto is_it = [&](const Node* first) { return has_same_place(*first, load); };
    if (carried_.size() < kMostCarried && std::ranges::none_of(carried_, is_it) &&
        is_only_changed_in_place(graph_, loop_, load))
      carried_.push_back(entry_.append(copy_node(graph_, load)));
  }

  bool try_hoist(Node* node) {
    auto is_invariant = [&](const Node* input) { return entry_.is_invariant(input); };
    if (!std::ranges::all_of(node->inputs, is_invariant)) return false;
    if (may_move(*node)) {
      if (!may_change(*node)) return entry_.append(node, block_);
      try_carry(*node);
    }
    bool is_test = node->is(Opcode::kGuard) || node->is(Opcode::kBranch) || node->is(Opcode::kSwitch);
    // A test of a value that stays only because it is rarely needed does not look invariant.
    is_blocked_ |= is_test || (!runs_often_ && node->type != Type::kVoid);
    return false;
  }

  Graph& graph_;
  const Loop& loop_;
  LoopEntry entry_;
  std::vector<uint32_t> written_;
  std::vector<Node*> carried_;  // The loads before the loop.
  const Block* block_ = nullptr;
  bool writes_anything_ = false;
  bool is_blocked_ = false, runs_often_ = false;
};

}  // namespace

// Inner loops come first, so that what leaves them can leave the outer ones too.
bool hoist_loop_invariants(Graph& graph) {
  bool changed = false;
  for (size_t i = graph.loops.size(); i-- > 0;) changed |= InvariantHoister(graph, *graph.loops[i]).run();
  return changed;
}

}  // namespace weft::jit
