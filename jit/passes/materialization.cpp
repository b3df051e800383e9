#include "jit/passes/materialization.h"

#include <algorithm>
#include <utility>

#include "jit/ir/editing.h"

namespace weft::jit {

Materialization::Materialization(Graph& graph, Node* object, std::span<Block* const> users)
    : graph_(graph), object_(object), blocks_(graph.blocks.size()) {
  std::vector<Block*> pending(users.begin(), users.end());
  while (!pending.empty()) {
    const Block* block = pending.back();
    pending.pop_back();
    if (block == object->block || std::exchange(blocks_[block->index].is_live, true)) continue;
    pending.insert(pending.end(), block->predecessors.begin(), block->predecessors.end());
  }
}

bool Materialization::make_real_at(UsePlace place) {
  std::vector<UsePlace> pending = {place};
  while (!pending.empty()) {
    auto [block, position] = pending.back();
    pending.pop_back();
    if (is_real_at({block, position})) continue;
    InBlock& here = blocks_[block->index];
    here.real_from = std::min(position, static_cast<uint32_t>(block->nodes.size()));
    for (; here.real_from > 0 && !block->nodes[here.real_from - 1]->is(Opcode::kCheckpoint); --here.real_from) {
      if (block->nodes[here.real_from - 1] == object_) return false;
    }
    here.checkpoint = here.real_from > 0 ? block->nodes[here.real_from - 1] : nullptr;
    if (!here.checkpoint) {
      if (block == object_->block) return false;
      for (Block* predecessor : block->predecessors) pending.push_back({predecessor, UsePlace::kEnd});
    }
    for (Block* successor : block->successors) {
      if (is_live_on_entry(successor)) pending.push_back({successor, 0});
    }
  }
  return true;
}

size_t Materialization::place_count() const {
  return static_cast<size_t>(std::ranges::count_if(blocks_, [](const InBlock& block) { return block.checkpoint; }));
}

float Materialization::frequency() const {
  float sum = 0;
  for (const Block* block : graph_.blocks) sum += blocks_[block->index].checkpoint ? block->frequency : 0;
  return sum;
}

// Nothing is made in a loop that the object enters as a real one.
Node* Materialization::real_on_entry(Block* block, std::vector<Node*>& phis) {
  Node* common = nullptr;
  for (const Block* predecessor : block->predecessors) {
    if (block->dominates(predecessor)) continue;
    Node* value = blocks_[predecessor->index].real_at_end;
    if (!value || (common && value != common)) return phis.emplace_back(graph_.new_phi(block, Type::kRef));
    common = value;
  }
  return common;
}

void Materialization::apply() {
  Node* real = nullptr;
  auto substitute = [&](Node* value) { return value == object_ ? real : value; };
  StateRewriter states(graph_, substitute);
  std::vector<Node*> phis;
  for (Block* block : graph_.blocks) {
    InBlock& here = blocks_[block->index];
    if (here.real_from == kNever) continue;
    auto first = block->nodes.begin();
    if (here.checkpoint) {
      // Directly after it, as the state must be one in which those that follow are still virtual.
      Node* made = here.real_at_end = graph_.new_node(Opcode::kMaterialize, Type::kRef, {object_});
      made->state = here.checkpoint->state;
      made->block = block;
      first = block->nodes.insert(std::ranges::find(block->nodes, here.checkpoint) + 1, made) + 1;
    } else {
      here.real_at_end = real_on_entry(block, phis);
    }
    if (std::exchange(real, here.real_at_end) != here.real_at_end) states.forget_copies();
    for (Node* node : std::span(first, block->nodes.end())) {
      std::ranges::replace(node->inputs, object_, real);
      node->state = states.rewrite(node->state);
    }
    for (const Block* successor : block->successors) {
      for (Node* phi : successor->phis) {
        for (size_t edge = 0; edge < phi->inputs.size(); ++edge) {
          if (successor->predecessors[edge] == block) phi->inputs[edge] = substitute(phi->input(edge));
        }
      }
    }
  }
  for (Node* phi : phis) {
    for (const Block* predecessor : phi->block->predecessors)
      graph_.append_input(phi, blocks_[predecessor->index].real_at_end);
  }
}

}  // namespace weft::jit
