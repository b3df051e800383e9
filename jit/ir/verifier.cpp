#include "jit/ir/verifier.h"

#include <fmt/core.h>

#include <algorithm>

#include "jit/ir/control_flow.h"
#include "jit/ir/text.h"

namespace weft::jit {
namespace {

using enum Opcode;

bool is_numeric(Type type) { return is_integral(type) || is_floating(type); }

bool has_signature(const Node& node, Type result, std::initializer_list<Type> inputs) {
  return node.type == result && std::equal(node.inputs.begin(), node.inputs.end(), inputs.begin(), inputs.end(),
                                           [](const Node* input, Type type) { return input->type == type; });
}

bool condition_fits(Condition condition, Type operands) {
  if (is_subtype_test(condition)) return operands == Type::kLong;
  if (is_ordering(condition)) return is_numeric(operands);
  return condition <= Condition::kNotEqual || is_integral(operands);
}

bool access_is_well_typed(const Node& node) {
  if (node.inputs.size() < 2 || node.shift > 3 || node.value != static_cast<int32_t>(node.value)) return false;
  Type base = node.input(0)->type, index = node.input(1)->type, value = type_of(node.memory_type);
  if ((base != Type::kRef && base != Type::kLong) || !is_integral(index) || value == Type::kVoid) return false;
  if (node.lane != BasicType::kVoid) value = Type::kVector;
  if (node.is(kLoad)) return has_signature(node, value, {base, index});
  if (node.is(kStore)) return has_signature(node, Type::kVoid, {base, index, value});
  if (is_floating(value) || (node.flags & kRawReference)) return false;
  if (node.is(kCompareAndSet)) return has_signature(node, Type::kInt, {base, index, value, value});
  if (node.is(kCompareAndExchange)) return has_signature(node, value, {base, index, value, value});
  return has_signature(node, value, {base, index, value}) && (node.is(kGetAndSet) || value != Type::kRef);
}

bool vector_operation_is_well_typed(const Node& node) {
  constexpr Type kVector = Type::kVector;
  switch (node.opcode) {
    case kBroadcast: return has_signature(node, kVector, {type_of(node.lane)});
    case kReduce: return is_integral(node.type) && has_signature(node, type_of(node.lane), {kVector});
    case kSelect: return has_signature(node, kVector, {kVector, kVector, kVector, kVector});
    case kConvert:
    case kNeg:
    case kAbs:
    case kReverseBytes:
    case kSqrt: return has_signature(node, kVector, {kVector});
    case kShl:
    case kShr:
    case kUshr: return has_signature(node, kVector, {kVector, Type::kInt}) && node.input(1)->is_constant();
    default: return has_signature(node, kVector, {kVector, kVector});
  }
}

bool is_well_typed(const Node& node) {
  constexpr Type kVoid = Type::kVoid, kInt = Type::kInt, kLong = Type::kLong, kRef = Type::kRef;
  Type type = node.type;
  size_t count = node.inputs.size();
  Type first = count > 0 ? node.input(0)->type : kVoid;
  if (has_address(node.opcode)) return access_is_well_typed(node);
  if (node.lane != BasicType::kVoid) return vector_operation_is_well_typed(node);
  if (has_condition(node.opcode) && !condition_fits(node.condition, first)) return false;
  auto count_inputs = [&](auto test) {
    return static_cast<size_t>(
        std::count_if(node.inputs.begin(), node.inputs.end(), [&](Node* input) { return test(input->type); }));
  };
  switch (node.opcode) {
    case kParameter: return type != kVoid && count == 0 && node.block->index == 0;
    case kPhi:
      return count == node.block->predecessors.size() && count == count_inputs([&](Type t) { return t == type; });
    case kThread: return has_signature(node, kLong, {});
    case kAdd:
    case kSub:
    case kMul:
    case kDiv:
    case kMin:
    case kMax: return is_numeric(type) && has_signature(node, type, {type, type});
    case kNeg:
    case kAbs: return is_numeric(type) && has_signature(node, type, {type});
    case kRem:
    case kAnd:
    case kOr:
    case kXor: return is_integral(type) && has_signature(node, type, {type, type});
    case kMulHigh:
    case kUnsignedMulHigh: return has_signature(node, kLong, {kLong, kLong});
    case kShl:
    case kShr:
    case kUshr:
    case kRotateLeft: return is_integral(type) && has_signature(node, type, {type, kInt});
    case kReverseBytes: return is_integral(type) && has_signature(node, type, {type});
    case kBitCount:
    case kLeadingZeros:
    case kTrailingZeros: return is_integral(first) && has_signature(node, kInt, {first});
    case kSqrt:
    case kFloor:
    case kCeil:
    case kRint: return is_floating(type) && has_signature(node, type, {type});
    case kFma: return is_floating(type) && has_signature(node, type, {type, type, type});
    case kConvert: return count == 1 && is_numeric(type) && is_numeric(first) && type != first;
    case kNarrow: return has_signature(node, kInt, {kInt}) && type_of(node.memory_type) == kInt;
    case kBitcast:
      return has_signature(node, kInt, {Type::kFloat}) || has_signature(node, Type::kFloat, {kInt}) ||
             has_signature(node, kLong, {Type::kDouble}) || has_signature(node, Type::kDouble, {kLong});
    case kCompare:
      return has_signature(node, kInt, {first, first}) &&
             (is_integral(first) || (is_floating(first) && (node.value == 1 || node.value == -1)));
    case kTest: return has_signature(node, kInt, {first, first});
    case kSelect: return has_signature(node, type, {first, first, type, type});
    case kGuard:
    case kBranch: return has_signature(node, kVoid, {first, first});
    case kKeepAlive: return has_signature(node, kVoid, {first});
    case kObserve: return type == kVoid && count == 3 && first == kRef && node.value != 0;
    case kClassOf: return has_signature(node, kLong, {kRef});
    case kArrayLength: return has_signature(node, kInt, {kRef});
    case kSelectInterface: return has_signature(node, kLong, {kLong}) && node.value != 0;
    case kNew: return has_signature(node, kRef, {kLong});
    case kMaterialize: return has_signature(node, kRef, {kRef});
    case kNewArray: return has_signature(node, kRef, {kLong, kInt});
    case kMonitorEnter:
    case kMonitorExit:
    case kThrow: return has_signature(node, kVoid, {kRef});
    case kCall: return first == kLong;
    case kCallRuntime: return count <= 5 && node.value != 0;
    case kCallLeaf: return count_inputs(is_floating) <= 8 && count - count_inputs(is_floating) <= 6 && node.value != 0;
    case kTakeException: return has_signature(node, kRef, {});
    case kSwitch: return has_signature(node, kVoid, {kInt});
    case kReturn: return type == kVoid && count <= 1;
    default: return !node.is_floating_constant() && has_signature(node, kVoid, {});
  }
}

bool successors_fit(const Block& block) {
  size_t count = block.successors.size();
  switch (block.terminator()->opcode) {
    case kJump: return count == 1;
    case kBranch:
    case kCatch: return count == 2;
    case kSwitch:
      for (size_t i = 0; i < block.cases.size(); ++i) {
        if (block.cases[i].successor >= count || (i > 0 && block.cases[i - 1].key >= block.cases[i].key)) return false;
      }
      return count >= 1;
    default: return count == 0;
  }
}

// What must hold before the control flow can be analysed.
std::string find_shape_fault(const Graph& graph) {
  if (!graph.entry()->predecessors.empty()) return "the entry block has a predecessor";
  for (const Block* block : graph.blocks) {
    for (const auto* neighbours : {&block->successors, &block->predecessors}) {
      for (const Block* other : *neighbours) {
        auto [from, to] = neighbours == &block->successors ? std::pair(block, other) : std::pair(other, block);
        if (std::count(from->successors.begin(), from->successors.end(), to) !=
            std::count(to->predecessors.begin(), to->predecessors.end(), from))
          return fmt::format("b{} and b{} disagree about their edges", from->id, to->id);
      }
    }
    if (block->predecessors.empty() && block != graph.entry()) continue;
    if (block->nodes.empty() || !(block->terminator()->effects() & kEndsBlock))
      return fmt::format("b{} has no terminator", block->id);
    if (!successors_fit(*block)) return fmt::format("the successors of b{} do not fit its terminator", block->id);
    for (const Node* phi : block->phis) {
      if (phi->inputs.size() != block->predecessors.size()) return fmt::format("v{} needs an input per edge", phi->id);
    }
  }
  return {};
}

class NodeVerifier {
 public:
  explicit NodeVerifier(const Graph& graph) : ranks_(graph.node_id_limit(), kAbsent) {
    for (const Block* block : graph.blocks) {
      for (const Node* phi : block->phis) ranks_[phi->id] = 0;
      for (uint32_t i = 0; i < block->nodes.size(); ++i) ranks_[block->nodes[i]->id] = i + 1;
    }
  }

  std::string_view find_fault(const Block& block, const Node& node) const {
    uint32_t rank = ranks_[node.id];
    if (node.block != &block) return "it names another block";
    if (node.is(kPhi) != (rank == 0)) return "it is in the wrong list";
    if (((node.effects() & kEndsBlock) != 0) != (rank == block.nodes.size())) return "a terminator is not last";
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      bool available = node.is(kPhi) ? is_available_on_edge(node.input(i), *block.predecessors[i], block)
                                     : is_available(node.input(i), block, rank);
      if (!available) return "an input is not available";
    }
    if (!is_well_typed(node)) return "its types or inputs are wrong";
    bool takes_state = node.effects() & (kSafepoint | kDeoptimizes);
    if (takes_state != (node.state != nullptr) && !node.is(kMonitorExit)) return "a state is missing or superfluous";
    bool available = true;
    for_each_state_value(node.state, [&](Node* value) { available &= is_available(value, block, rank); });
    if (!available) return "a value of its state is not available";
    if (node.is(kCatch) && (rank < 2 || block.nodes[rank - 2]->on_throw != OnThrow::kCatch)) return "it has no call";
    if (node.on_throw == OnThrow::kCatch && !((node.effects() & kThrows) && block.nodes[rank]->is(kCatch)))
      return "no Catch follows";
    return {};
  }

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  bool is_available(const Node* value, const Block& block, uint32_t rank) const {
    if (!value || value->replacement || value->type == Type::kVoid) return false;
    if (value->is_floating_constant()) return true;
    if (ranks_[value->id] == kAbsent) return false;
    if (value->block == &block) return ranks_[value->id] < rank;
    return (value->on_throw == OnThrow::kCatch ? value->block->successors[0] : value->block)->dominates(&block);
  }

  bool is_available_on_edge(const Node* value, const Block& from, const Block& to) const {
    if (!is_available(value, from, kAbsent)) return false;
    return value->block != &from || value->on_throw != OnThrow::kCatch || from.successors[0] == &to;
  }

  std::vector<uint32_t> ranks_;  // The place in its block: 0 for phis, then from 1.
};

}  // namespace

std::string verify(Graph& graph) {
  if (std::string fault = find_shape_fault(graph); !fault.empty()) return fault;
  analyze_control_flow(graph);
  NodeVerifier verifier(graph);
  for (const Block* block : graph.blocks) {
    for (const auto* nodes : {&block->phis, &block->nodes}) {
      for (const Node* node : *nodes) {
        std::string_view fault = verifier.find_fault(*block, *node);
        if (!fault.empty()) return fmt::format("b{}: {}: {}", block->id, to_text(*node), fault);
      }
    }
  }
  return {};
}

}  // namespace weft::jit
