#include "jit/passes/strides.h"

#include <cstdlib>

#include "jit/ir/editing.h"
#include "jit/passes/counted_loop.h"

namespace weft::jit {

void Strides::find_in(const Loop& loop) {
  for (Node* phi : loop.header->phis) {
    int64_t step = step_of(loop, phi);
    if (step == 0 || std::abs(step) > kLargest) continue;
    strides_[phi] = step;
    phis_.push_back(phi);
  }
  for (const Block* block : entry_.spine()) {
    for (const Node* node : block->nodes) {
      std::optional<int64_t> stride = derive(*node);
      if (!stride || std::abs(*stride) > kLargest) continue;
      strides_[node] = *stride;
      if (node->is(Opcode::kConvert) && node->type == Type::kLong && *stride != 0) widened_.push_back(node->input(0));
    }
  }
}

std::optional<int64_t> Strides::derive(const Node& node) const {
  if (!is_integral(node.type) || node.inputs.empty() || !is_integral(node.input(0)->type)) return std::nullopt;
  std::optional<int64_t> left = of(node.input(0));
  if (!left || node.is(Opcode::kConvert)) return left;
  if (node.inputs.size() != 2) return std::nullopt;
  const Node* operand = node.input(1);
  std::optional<int64_t> right = of(operand);
  if (!right) return std::nullopt;
  if (node.is(Opcode::kAdd)) return *left + *right;
  if (node.is(Opcode::kSub)) return *left - *right;
  if (!operand->is_constant() || operand->value < -kLargest || operand->value > kLargest) return std::nullopt;
  if (node.is(Opcode::kMul)) return *left * operand->value;
  if (node.is(Opcode::kShl) && operand->value >= 0 && operand->value < 32)
    return *left * (int64_t{1} << operand->value);
  return std::nullopt;
}

std::optional<int64_t> Strides::of(const Node* value) const {
  if (entry_.is_invariant(value)) return 0;
  auto found = strides_.find(value);
  return found == strides_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int64_t> Strides::of_address(const Node& access) const {
  std::optional<int64_t> base = of(access.input(0)), index = of(access.input(1));
  return base && index ? std::optional(*base + *index * (1 << access.shift)) : std::nullopt;
}

Node* Strides::compute(Builder& build, Node* value, Iteration& iteration) const {
  if (entry_.is_invariant(value)) return value;
  if (auto found = iteration.find(value); found != iteration.end()) return found->second;
  Node* copy = copy_node(build.graph(), *value);
  for (Node*& input : copy->inputs) input = compute(build, input, iteration);
  return iteration[value] = build.append(copy);
}

}  // namespace weft::jit
