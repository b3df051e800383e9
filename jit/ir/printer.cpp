#include <fmt/core.h>

#include "jit/ir/spellings.h"
#include "jit/ir/text.h"

namespace weft::jit {
namespace {

std::string operand_text(const Node* node) {
  if (!node) return "_";
  if (node->is(Opcode::kObject)) return fmt::format("#{}", node->value);
  if (node->is(Opcode::kEliminated)) return fmt::format("&{}", node->value);
  if (!node->is_constant()) return fmt::format("v{}", node->id);
  switch (node->type) {
    case Type::kLong: return fmt::format("{}L", node->value);
    case Type::kFloat: return fmt::format("{}F", std::bit_cast<float>(static_cast<int32_t>(node->value)));
    case Type::kDouble: return fmt::format("{}D", std::bit_cast<double>(node->value));
    case Type::kRef: return "null";
    default: return fmt::format("{}", node->value);
  }
}

std::string scope_text(const FrameState& scope) {
  std::string text = fmt::format("[{:#x} @{}", reinterpret_cast<uintptr_t>(scope.method), scope.bci);
  if (scope.is_object) text += " object";
  if (scope.is_in_call) text += " call";
  for (size_t i = 0; i < scope.values.size(); ++i)
    text += (i == scope.local_count ? " | " : " ") + operand_text(scope.values[i]);
  if (scope.locked) text += " locked=" + operand_text(scope.locked);
  return text + "]";
}

std::string block_list_text(std::string text, std::span<Block* const> blocks) {
  for (const Block* block : blocks) text += fmt::format(" b{}", block->id);
  return text;
}

}  // namespace

std::string to_text(const Node& node) {
  if (node.is_floating_constant()) return operand_text(&node);
  std::string text(name_of(node.opcode));
  if (node.type != Type::kVoid)
    text = fmt::format("v{} = {}.{}", node.id, text, kTypeWords[static_cast<int>(node.type)]);
  for (const Node* input : node.inputs) text += " " + operand_text(input);
  auto attribute = [&](bool present, std::string_view name, auto value) {
    if (present) text += fmt::format(" {}={}", name, value);
  };
  attribute(has_condition(node.opcode), "if", kConditionWords[static_cast<int>(node.condition)]);
  attribute(node.value != 0 || node.is(Opcode::kParameter), "value", node.value);
  attribute(node.shift != 0, "shift", +node.shift);
  attribute(node.memory_type != BasicType::kVoid, "memory", descriptor_letter(node.memory_type));
  attribute(node.lane != BasicType::kVoid, "lane", descriptor_letter(node.lane));
  attribute(node.mode != AccessMode::kPlain, "mode", kModeWords[static_cast<int>(node.mode)]);
  attribute(node.location != kAnyLocation, "location", node.location);
  attribute(node.flags != 0, "flags", +node.flags);
  attribute(node.on_throw != OnThrow::kUnwind, "throw", kOnThrowWords[static_cast<int>(node.on_throw)]);
  attribute(node.reason != 0, "reason", node.reason);
  if (node.state) text += " state=";
  for (const FrameState* scope = node.state; scope; scope = scope->caller) text += scope_text(*scope);
  return text;
}

std::string to_text(const Graph& graph) {
  std::string text;
  for (const Block* block : graph.blocks) {
    text += fmt::format("b{}:", block->id);
    if (block->is_cold) text += " cold";
    if (block->probability != 0.5F) text += fmt::format(" probability={}", block->probability);
    if (block->predecessors.size() > 1) text += block_list_text(" <-", block->predecessors);
    for (const Node* phi : block->phis) text += "\n  " + to_text(*phi);
    for (const Node* node : block->nodes) text += "\n  " + to_text(*node);
    for (SwitchCase entry : block->cases) text += fmt::format(" case={}:{}", entry.key, entry.successor);
    if (!block->successors.empty()) text += block_list_text(" ->", block->successors);
    text += "\n";
  }
  return text;
}

}  // namespace weft::jit
