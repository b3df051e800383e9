// Only plain stores go, and only within a block. No other thread is owed a sight of one unless something orders it
// (JLS 17.4), but the interpreter would be, so anything with a state keeps the stores before it.
#include <algorithm>

#include "jit/ir/places.h"
#include "jit/passes/passes.h"
#include "objects/object.h"

namespace weft::jit {
namespace {

constexpr size_t kMostStoresTracked = 16;

bool is_plain_store(const Node& node) {
  return node.is(Opcode::kStore) && node.mode == AccessMode::kPlain && node.location != kAnyLocation &&
         node.lane == BasicType::kVoid && node.input(0)->type == Type::kRef;
}

void drop_overwritten_stores(Block& block) {
  std::vector<const Node*> later;
  for (size_t i = block.nodes.size(); i-- > 0;) {
    Node*& node = block.nodes[i];
    uint16_t effects = node->effects();
    if (is_plain_store(*node)) {
      if (std::ranges::any_of(later, [&](const Node* other) { return has_same_place(*node, *other); })) {
        node = nullptr;
        continue;
      }
      // It may publish an object, whose constructor's stores are then all seen.
      if (node->memory_type == BasicType::kReference && !node->input(2)->is_constant()) later.clear();
      if (later.size() < kMostStoresTracked) later.push_back(node);
    } else if (node->state || (effects & (kOrders | kWrites))) {
      later.clear();
    } else if (node->is(Opcode::kLoad)) {
      std::erase_if(later, [&](const Node* store) {
        return node->location == kAnyLocation || node->location == store->location;
      });
    }
  }
}

// A new object is all zeros, until a store to it or a use that lets others at it.
void drop_zeros_in_new_object(Block& block, size_t position) {
  const Node* object = block.nodes[position];
  std::vector<const Node*> stores;
  constexpr size_t kMostNodesFollowed = 64;
  for (Node*& node : std::span(block.nodes)
                         .subspan(position + 1)
                         .first(std::min(kMostNodesFollowed, block.nodes.size() - position - 1))) {
    if (!node || std::ranges::find(node->inputs, object) == node->inputs.end()) continue;
    if (!is_plain_store(*node) || !node->input(1)->is_constant(0) || node->input(2) == object) return;
    auto overlaps = [&](const Node* other) {
      return other->value < node->value + size_of(node->memory_type) &&
             node->value < other->value + size_of(other->memory_type);
    };
    bool is_in_body =
        node->value >= static_cast<int64_t>(object->is(Opcode::kNew) ? sizeof(Object) : array_base_offset(1));
    if (node->input(2)->is_constant(0) && is_in_body && std::ranges::none_of(stores, overlaps))
      node = nullptr;
    else
      stores.push_back(node);
  }
}

}  // namespace

bool remove_dead_stores(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    drop_overwritten_stores(*block);
    for (size_t i = 0; i < block->nodes.size(); ++i) {
      const Node* node = block->nodes[i];
      if (node && (node->is(Opcode::kNew) || node->is(Opcode::kNewArray))) drop_zeros_in_new_object(*block, i);
    }
    changed |= std::erase(block->nodes, nullptr) != 0;
  }
  return changed;
}

}  // namespace weft::jit
