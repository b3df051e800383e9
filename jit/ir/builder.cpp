#include "jit/ir/builder.h"

#include <algorithm>

namespace weft::jit {

Node* Builder::parameter(Type type, uint32_t slot) {
  Node* node = add(Opcode::kParameter, type);
  node->value = slot;
  return node;
}

Node* Builder::test(Condition condition, Node* left, Node* right) {
  Node* node = add(Opcode::kTest, Type::kInt, {left, right});
  node->condition = condition;
  return node;
}

Node* Builder::select(Condition condition, Node* left, Node* right, Node* if_true, Node* if_false) {
  Node* node = add(Opcode::kSelect, if_true->type, {left, right, if_true, if_false});
  node->condition = condition;
  return node;
}

Node* Builder::guard(Condition condition, Node* left, Node* right, FrameState* state, uint16_t reason) {
  Node* node = add(Opcode::kGuard, Type::kVoid, {left, right}, state);
  node->condition = condition;
  node->reason = reason;
  return node;
}

Node* Builder::access(Opcode opcode, BasicType memory_type, Address address, std::initializer_list<Node*> operands,
                      AccessMode mode, uint32_t location) {
  Type type = type_of(memory_type);
  if (opcode == Opcode::kStore) type = Type::kVoid;
  if (opcode == Opcode::kCompareAndSet) type = Type::kInt;
  Node* inputs[4] = {address.base, address.index ? address.index : graph_.int_constant(0)};
  std::copy(operands.begin(), operands.end(), inputs + 2);
  Node* node = graph_.new_node(opcode, type, std::span(inputs, 2 + operands.size()));
  node->memory_type = memory_type;
  node->value = address.offset;
  node->shift = address.shift;
  node->mode = mode;
  node->location = location;
  return append(node);
}

Node* Builder::call(Type result, Node* method, std::span<Node* const> arguments, FrameState* state) {
  Node* node = add(Opcode::kCall, result, {}, state);
  node->inputs = graph_.arena().array<Node*>(1 + arguments.size(), method);
  std::copy(arguments.begin(), arguments.end(), node->inputs.begin() + 1);
  return node;
}

Node* Builder::call_runtime(Type result, const void* function, std::initializer_list<Node*> arguments,
                            FrameState* state) {
  Node* node = add(Opcode::kCallRuntime, result, arguments, state);
  node->value = reinterpret_cast<int64_t>(function);
  return node;
}

Node* Builder::call_leaf(Type result, const void* function, std::initializer_list<Node*> arguments) {
  Node* node = add(Opcode::kCallLeaf, result, arguments);
  node->value = reinterpret_cast<int64_t>(function);
  return node;
}

void Builder::jump(Block* target) {
  add(Opcode::kJump, Type::kVoid);
  Graph::add_edge(block_, target);
}

void Builder::branch(Condition condition, Node* left, Node* right, Block* if_true, Block* if_false) {
  add(Opcode::kBranch, Type::kVoid, {left, right})->condition = condition;
  Graph::add_edge(block_, if_true);
  Graph::add_edge(block_, if_false);
}

void Builder::switch_on(Node* key, std::span<Block* const> successors, std::span<const SwitchCase> cases) {
  add(Opcode::kSwitch, Type::kVoid, {key});
  block_->cases = graph_.arena().copy(cases);
  for (Block* successor : successors) Graph::add_edge(block_, successor);
}

void Builder::catch_exception(Block* normal, Block* handler) {
  block_->nodes.back()->on_throw = OnThrow::kCatch;
  add(Opcode::kCatch, Type::kVoid);
  Graph::add_edge(block_, normal);
  Graph::add_edge(block_, handler);
}

void Builder::return_value(Node* value) {
  append(graph_.new_node(Opcode::kReturn, Type::kVoid, std::span(&value, value ? 1 : 0)));
}

void Builder::deoptimize(FrameState* state, uint16_t reason) {
  add(Opcode::kDeoptimize, Type::kVoid, {}, state)->reason = reason;
}

}  // namespace weft::jit
