#include "jit/ir/graph.h"

#include <algorithm>

#include "base/check.h"

namespace weft::jit {

size_t Block::predecessor_index(const Block* predecessor) const {
  auto found = std::find(predecessors.begin(), predecessors.end(), predecessor);
  WEFT_ASSERT(found != predecessors.end());
  return static_cast<size_t>(found - predecessors.begin());
}

float Block::edge_weight(size_t successor_index) const {
  constexpr float kColdWeight = 0.001F, kLoopExitWeight = 0.05F, kEvenWeight = 0.5F;
  const Block* successor = successors[successor_index];
  if (terminator()->is(Opcode::kCatch)) return successor_index == 0 ? 1 : kColdWeight;
  if (successor->is_cold && !is_cold) return kColdWeight;
  if (terminator()->is(Opcode::kSwitch) && !shares.empty()) return shares[successor_index];
  if (terminator()->is(Opcode::kBranch) && probability != kEvenWeight)
    return std::max(kColdWeight, successor_index == 0 ? probability : 1 - probability);
  return loop && !loop->contains(successor) ? kLoopExitWeight : kEvenWeight;
}

Graph::Graph(Arena& arena) : blocks(&arena), loops(&arena), arena_(arena), constants_(&arena), objects_(&arena) {
  new_block();
}

Block* Graph::new_block() { return blocks.emplace_back(arena_.make<Block>(arena_, next_block_id_++)); }

Node* Graph::new_node(Opcode opcode, Type type, std::span<Node* const> inputs) {
  Node* node = arena_.make<Node>();
  node->opcode = opcode;
  node->type = type;
  node->id = next_node_id_++;
  node->inputs = arena_.copy(inputs);
  return node;
}

Node* Graph::new_phi(Block* block, Type type) {
  Node* phi = new_node(Opcode::kPhi, type);
  phi->block = block;
  block->phis.push_back(phi);
  return phi;
}

void Graph::append_input(Node* node, Node* input) {
  size_t count = node->inputs.size();
  if (count >= node->input_capacity) {
    std::span<Node*> larger = arena_.array<Node*>(std::max<size_t>(2, 2 * count));
    std::copy(node->inputs.begin(), node->inputs.end(), larger.begin());
    node->inputs = larger;
    node->input_capacity = static_cast<uint16_t>(std::min<size_t>(larger.size(), UINT16_MAX));
  }
  node->inputs = {node->inputs.data(), count + 1};
  node->inputs[count] = input;
}

FrameState* Graph::new_state(FrameState* caller, Method* method, uint32_t bci, uint32_t local_count,
                             uint32_t stack_depth) {
  return arena_.make<FrameState>(FrameState{.caller = caller,
                                            .method = method,
                                            .bci = bci,
                                            .local_count = local_count,
                                            .values = arena_.array<Node*>(local_count + stack_depth)});
}

Node* Graph::constant(Type type, int64_t bits) {
  if (type == Type::kInt || type == Type::kFloat) bits = static_cast<int32_t>(bits);
  Node*& node = constants_[{type, bits}];
  if (!node) {
    node = new_node(Opcode::kConstant, type);
    node->value = bits;
  }
  return node;
}

Node* Graph::object_constant(uint32_t index) {
  if (index >= objects_.size()) objects_.resize(index + 1);
  Node*& node = objects_[index];
  if (!node) {
    node = new_node(Opcode::kObject, Type::kRef);
    node->value = index;
    node->flags = kNonNull;
  }
  return node;
}

void Graph::add_edge(Block* from, Block* to) {
  from->successors.push_back(to);
  to->predecessors.push_back(from);
}

void Graph::remove_edge(Block* from, size_t successor_index) {
  Block* to = from->successors[successor_index];
  auto index = static_cast<ptrdiff_t>(to->predecessor_index(from));
  from->successors.erase(from->successors.begin() + static_cast<ptrdiff_t>(successor_index));
  to->predecessors.erase(to->predecessors.begin() + index);
  for (Node* phi : to->phis) {
    std::copy(phi->inputs.begin() + index + 1, phi->inputs.end(), phi->inputs.begin() + index);
    phi->inputs = phi->inputs.first(phi->inputs.size() - 1);
  }
}

Block* Graph::split_edge(Block* from, size_t successor_index) {
  Block* to = from->successors[successor_index];
  Block* middle = new_block();
  middle->nodes.emplace_back(new_node(Opcode::kJump, Type::kVoid))->block = middle;
  middle->predecessors.push_back(from);
  middle->successors.push_back(to);
  from->successors[successor_index] = middle;
  to->predecessors[to->predecessor_index(from)] = middle;
  return middle;
}

void Graph::apply_replacements() {
  uint32_t mark = new_visit_mark();
  auto update = [](Node*& use) { use = resolve(use); };
  auto sweep = [&](ArenaVector<Node*>& nodes) {
    std::erase_if(nodes, [](Node* node) { return node->replacement != nullptr; });
    for (Node* node : nodes) {
      for (Node*& input : node->inputs) update(input);
      for_each_unvisited_state_value(node->state, mark, update);
    }
  };
  for (Block* block : blocks) {
    sweep(block->phis);
    sweep(block->nodes);
  }
}

}  // namespace weft::jit
