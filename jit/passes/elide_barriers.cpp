// An object that was allocated with no safepoint since is young, and no collection has seen it. This runs last, as any
// pass that adds a safepoint would make it wrong.
#include <algorithm>

#include "jit/passes/passes.h"
#include "objects/class.h"

namespace weft::jit {
namespace {

// A large object may be old from the start.
bool allocates_young_object(const Node& node) {
  constexpr int64_t kLongestArray = 64;
  constexpr uint32_t kLargestInstance = 4096;
  if (node.is(Opcode::kNewArray)) return node.input(1)->is_constant() && node.input(1)->value <= kLongestArray;
  return node.is(Opcode::kNew) && node.input(0)->is_constant() &&
         reinterpret_cast<const Class*>(node.input(0)->value)->instance_size <= kLargestInstance;
}

}  // namespace

bool elide_barriers(Graph& graph) {
  bool changed = false;
  // Still null for the source of a back edge when its target is visited.
  std::vector<const Node*> newest_at_end(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    const Node* newest = block->predecessors.empty() ? nullptr : newest_at_end[block->predecessors[0]->index];
    if (std::ranges::any_of(block->predecessors,
                            [&](const Block* from) { return newest_at_end[from->index] != newest; }))
      newest = nullptr;
    for (Node* node : block->nodes) {
      if (node->effects() & (kSafepoint | kOrders)) newest = allocates_young_object(*node) ? node : nullptr;
      if (!node->is(Opcode::kStore) || node->memory_type != BasicType::kReference || node->input(0) != newest) continue;
      node->flags |= kNoBarrier | kUnreported;
      changed = true;
    }
    newest_at_end[block->index] = newest;
  }
  return changed;
}

}  // namespace weft::jit
