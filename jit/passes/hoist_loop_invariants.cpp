// A pinned node names no check that makes it safe, but there is one on every path to it, and one that concerns
// invariant values has invariant operands. So pinned nodes move in order, and not from where every path has passed an
// invariant test that has had to stay behind.
#include <algorithm>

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
      hoisted += std::erase_if(block->nodes, [&](Node* node) { return try_hoist(node); });
      is_blocked_at_end[block->index - loop_.header->index] = is_blocked_;
    }
    return hoisted != 0;
  }

 private:
  void find_writes() {
    for (const Block* block : graph_.blocks_of(loop_)) {
      for (const Node* node : block->nodes) {
        uint16_t effects = node->effects();
        if ((effects & kOrders) || ((effects & kWrites) && node->location == kAnyLocation)) writes_anything_ = true;
        if (effects & kWrites) written_.push_back(node->location);
      }
    }
    std::sort(written_.begin(), written_.end());
  }

  bool may_move(const Node& node) const {
    uint16_t effects = node.effects();
    if (node.is(Opcode::kGuard)) return !is_blocked_ && entry_.may_take_checks_from(block_);
    if ((effects & ~(kReads | kPinned | kCommutes)) || !runs_often_) return false;
    if ((effects & kPinned) && is_blocked_) return false;
    // What makes an access to an unknown location safe can be anything.
    if (node.is(Opcode::kLoad) && node.location == kAnyLocation) return false;
    if (!(effects & kReads)) return true;
    return !writes_anything_ && !std::binary_search(written_.begin(), written_.end(), node.location);
  }

  bool try_hoist(Node* node) {
    auto is_invariant = [&](const Node* input) { return entry_.is_invariant(input); };
    if (!std::ranges::all_of(node->inputs, is_invariant)) return false;
    if (may_move(*node)) return entry_.append(node, block_);
    bool is_test = node->is(Opcode::kGuard) || node->is(Opcode::kBranch) || node->is(Opcode::kSwitch);
    // A test of a value that stays only because it is rarely needed does not look invariant.
    is_blocked_ |= is_test || (!runs_often_ && node->type != Type::kVoid);
    return false;
  }

  Graph& graph_;
  const Loop& loop_;
  LoopEntry entry_;
  std::vector<uint32_t> written_;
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
