// Appends nodes to a block, exactly as asked: nothing is folded here.
//
//   Graph graph(arena);
//   Builder build(graph, graph.entry());
//   Node* array = build.parameter(Type::kRef, 0);
//   build.guard(Condition::kNotEqual, array, graph.null_constant(), state, reason);
//   build.return_value(build.add(Opcode::kArrayLength, Type::kInt, {array}));
//
// Terminators add their edges. Phis come from Graph::new_phi(), and get one input for each edge, in the edges' order.
#pragma once

#include "jit/ir/graph.h"

namespace weft::jit {

// base + (index << shift) + offset.
struct Address {
  Node* base;
  int32_t offset = 0;
  Node* index = nullptr;
  uint8_t shift = 0;
};

class Builder {
 public:
  Builder(Graph& graph, Block* block) : graph_(graph), block_(block) {}

  Graph& graph() const { return graph_; }
  Block* block() const { return block_; }
  void set_block(Block* block) { block_ = block; }

  Node* append(Node* node) {
    node->block = block_;
    block_->nodes.push_back(node);
    return node;
  }
  Node* add(Opcode opcode, Type type, std::initializer_list<Node*> inputs = {}, FrameState* state = nullptr) {
    Node* node = graph_.new_node(opcode, type, inputs);
    node->state = state;
    return append(node);
  }
  Node* binary(Opcode opcode, Node* left, Node* right) { return add(opcode, left->type, {left, right}); }
  Node* parameter(Type type, uint32_t slot);
  Node* test(Condition condition, Node* left, Node* right);
  Node* select(Condition condition, Node* left, Node* right, Node* if_true, Node* if_false);
  Node* guard(Condition condition, Node* left, Node* right, FrameState* state, uint16_t reason);

  // Any operation with an address; `operands` are its inputs after the base and the index.
  Node* access(Opcode opcode, BasicType memory_type, Address address, std::initializer_list<Node*> operands,
               AccessMode mode = AccessMode::kPlain, uint32_t location = kAnyLocation);
  Node* load(BasicType memory_type, Address address, AccessMode mode = AccessMode::kPlain,
             uint32_t location = kAnyLocation) {
    return access(Opcode::kLoad, memory_type, address, {}, mode, location);
  }
  Node* store(BasicType memory_type, Address address, Node* value, AccessMode mode = AccessMode::kPlain,
              uint32_t location = kAnyLocation) {
    return access(Opcode::kStore, memory_type, address, {value}, mode, location);
  }

  // `method` is a Method*: a constant, a load from a vtable, or a SelectInterface.
  Node* call(Type result, Node* method, std::span<Node* const> arguments, FrameState* state);
  Node* call_runtime(Type result, const void* function, std::initializer_list<Node*> arguments, FrameState* state);
  Node* call_leaf(Type result, const void* function, std::initializer_list<Node*> arguments);

  void jump(Block* target);
  void branch(Condition condition, Node* left, Node* right, Block* if_true, Block* if_false);
  // successors[0] is the default. `cases` ascend, and are copied.
  void switch_on(Node* key, std::span<Block* const> successors, std::span<const SwitchCase> cases);
  // Makes the call that was just added OnThrow::kCatch.
  void catch_exception(Block* normal, Block* handler);
  // `value` is null in a void method.
  void return_value(Node* value);
  void deoptimize(FrameState* state, uint16_t reason);

 private:
  Graph& graph_;
  Block* block_;
};

}  // namespace weft::jit
