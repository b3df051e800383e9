// A pinned node names no check that makes it safe, but such a check dominates it, and one that concerns invariant
// values has invariant operands. So pinned nodes move, in order, only from the blocks that every iteration runs, and
// only until one invariant test has had to stay behind.
#include <algorithm>

#include "jit/passes/loop_entry.h"
#include "jit/passes/passes.h"

namespace weft::jit {
namespace {

class InvariantHoister {
 public:
  InvariantHoister(Graph& graph, const Loop& loop) : graph_(graph), loop_(loop), entry_(graph, loop) {}

  void run() {
    if (!entry_.exists()) return;
    find_writes();
    for (Block* block : entry_.spine()) {
      size_t kept = 0;
      for (Node* node : block->nodes) {
        if (!try_hoist(node)) block->nodes[kept++] = node;
      }
      block->nodes.resize(kept);
    }
  }

 private:
  void find_writes() {
    for (uint32_t index = loop_.header->index; index < loop_.end; ++index) {
      for (const Node* node : graph_.blocks[index]->nodes) {
        uint16_t effects = node->effects();
        if ((effects & kOrders) || ((effects & kWrites) && node->location == kAnyLocation)) writes_anything_ = true;
        if (effects & kWrites) written_.push_back(node->location);
      }
    }
    std::sort(written_.begin(), written_.end());
  }

  bool may_move(const Node& node) const {
    uint16_t effects = node.effects();
    if (node.is(Opcode::kGuard)) return entry_.may_speculate() && !is_blocked_;
    if (effects & ~(kReads | kPinned | kCommutes)) return false;
    if ((effects & kPinned) && is_blocked_) return false;
    // What makes an access to an unknown location safe can be anything.
    if (node.is(Opcode::kLoad) && node.location == kAnyLocation) return false;
    if (!(effects & kReads)) return true;
    return !writes_anything_ && !std::binary_search(written_.begin(), written_.end(), node.location);
  }

  bool try_hoist(Node* node) {
    auto is_invariant = [&](const Node* input) { return entry_.is_invariant(input); };
    if (!std::all_of(node->inputs.begin(), node->inputs.end(), is_invariant)) return false;
    if (may_move(*node)) return entry_.append(node);
    is_blocked_ |= node->is(Opcode::kGuard) || node->is(Opcode::kBranch) || node->is(Opcode::kSwitch);
    return false;
  }

  Graph& graph_;
  const Loop& loop_;
  LoopEntry entry_;
  std::vector<uint32_t> written_;
  bool writes_anything_ = false;
  bool is_blocked_ = false;
};

}  // namespace

// Inner loops come first, so that what leaves them can leave the outer ones too.
void hoist_loop_invariants(Graph& graph) {
  for (size_t i = graph.loops.size(); i-- > 0;) InvariantHoister(graph, *graph.loops[i]).run();
}

}  // namespace weft::jit
