#include "jit/x86/lowering.h"

#include <algorithm>
#include <utility>

#include "jit/ir/builder.h"
#include "jit/ir/control_flow.h"
#include "jit/ir/dead_code.h"
#include "jit/x86/division.h"

namespace weft::jit {
namespace {

bool has_constant_right(const Node* node, Opcode opcode) { return node->is(opcode) && node->input(1)->is_constant(); }

bool holds_for(Condition condition, int64_t left, int64_t right) {
  switch (condition) {
    case Condition::kEqual: return left == right;
    case Condition::kNotEqual: return left != right;
    case Condition::kLess: return left < right;
    case Condition::kGreaterEqual: return left >= right;
    case Condition::kGreater: return left > right;
    default: return left <= right;
  }
}

// Rewrites nodes in place, definitions before their uses. What that leaves unused is removed afterwards.
class Lowering {
 public:
  explicit Lowering(Graph& graph) : graph_(graph), build_(graph, nullptr), uses_(count_uses(graph)) {}

  void lower_block(Block* block) {
    if (block->predecessors.size() == 1) {
      for (Node* phi : block->phis) {
        phi->replacement = resolve(phi->input(0));
        if (phi->replacement->id < uses_.size()) uses_[phi->replacement->id] += uses_[phi->id];
      }
    }
    original_.assign(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    build_.set_block(block);
    for (Node* node : original_) {
      if (node->replacement) continue;
      for (Node*& input : node->inputs) input = resolve(input);
      lower(node);
      if (node->replacement) continue;
      // A frame may change threads in any call, so no copy of the thread's register lives longer than it must.
      for (Node*& input : node->inputs) {
        if (input->is(Opcode::kThread)) input = build_.add(Opcode::kThread, Type::kLong);
      }
      build_.append(node);
    }
  }

 private:
  void lower(Node* node) {
    if (node->lane != BasicType::kVoid && !has_address(node->opcode)) return;
    if ((effects_of(node->opcode) & kCommutes) && node->input(0)->is_constant())
      std::swap(node->inputs[0], node->inputs[1]);
    if (has_condition(node->opcode)) return lower_condition(node);
    if (has_address(node->opcode)) return lower_access(node);
    if (is_integral(node->type)) return lower_integer(node);
    if (has_constant_right(node, Opcode::kDiv)) lower_floating_division(node);
  }

  void lower_integer(Node* node) {
    if (node->inputs.size() != 2) return;
    Node *left = node->input(0), *right = node->input(1);
    int64_t count_mask = node->type == Type::kInt ? 31 : 63;
    switch (node->opcode) {
      case Opcode::kSub:
        if (right->is_constant()) {
          node->opcode = Opcode::kAdd;
          node->inputs[1] = graph_.constant(node->type, static_cast<int64_t>(0 - static_cast<uint64_t>(right->value)));
        }
        return;
      case Opcode::kMul:
        if (auto factor = static_cast<uint64_t>(right->value); right->is_constant() && std::has_single_bit(factor)) {
          node->opcode = Opcode::kShl;
          node->inputs[1] = graph_.int_constant(std::countr_zero(factor) & static_cast<int>(count_mask));
        }
        return;
      case Opcode::kDiv:
      case Opcode::kRem:
        if (right->is_constant() && right->value != 0)
          node->replacement = (node->is(Opcode::kDiv) ? divide_by_constant : remainder_by_constant)(
              build_, left, right->value, !(node->flags & kNonNegative));
        return;
      case Opcode::kShl:
      case Opcode::kShr:
      case Opcode::kUshr:
      case Opcode::kRotateLeft:
        if (right->is_constant())
          node->inputs[1] = graph_.constant(Type::kInt, right->value & count_mask);
        else if (has_constant_right(right, Opcode::kAnd) && (right->input(1)->value & count_mask) == count_mask)
          node->inputs[1] = right->input(0);
        return;
      case Opcode::kAnd: return lower_mask(node);
      case Opcode::kOr:
        if (left->is(Opcode::kUshr)) std::swap(left, right);
        if (has_constant_right(left, Opcode::kShl) && has_constant_right(right, Opcode::kUshr) &&
            left->input(0) == right->input(0) && left->input(1)->value + right->input(1)->value == count_mask + 1) {
          node->opcode = Opcode::kRotateLeft;
          std::copy_n(left->inputs.begin(), 2, node->inputs.begin());
        }
        return;
      default: return;
    }
  }

  // A byte or a short whose sign is only masked off is loaded without it.
  void lower_mask(Node* node) {
    Node* load = node->input(0);
    if (!load->is(Opcode::kLoad) || load->id >= uses_.size() || uses_[load->id] != 1) return;
    bool masks_byte = load->memory_type == BasicType::kByte && node->input(1)->is_constant(UINT8_MAX);
    if (!masks_byte && !(load->memory_type == BasicType::kShort && node->input(1)->is_constant(UINT16_MAX))) return;
    load->memory_type = masks_byte ? BasicType::kBoolean : BasicType::kChar;
    node->replacement = load;
  }

  // The reciprocal of a power of two is exact.
  void lower_floating_division(Node* node) {
    bool is_double = node->type == Type::kDouble;
    int fraction_bits = is_double ? 52 : 23;
    int64_t bias = is_double ? 1023 : 127, bits = node->input(1)->value, exponent = bits >> fraction_bits;
    if (bits != exponent << fraction_bits || exponent < 1 || exponent >= 2 * bias) return;
    node->opcode = Opcode::kMul;
    node->inputs[1] = graph_.constant(node->type, (2 * bias - exponent) << fraction_bits);
  }

  static bool add_to_offset(Node* access, int64_t index, int shift) {
    int64_t scaled;
    int32_t sum;
    if (__builtin_mul_overflow(index, int64_t{1} << shift, &scaled) ||
        __builtin_add_overflow(scaled, access->value, &sum))
      return false;
    access->value = sum;
    return true;
  }

  void lower_access(Node* node) {
    Node*& base = node->inputs[0];
    Node*& index = node->inputs[1];
    while (has_constant_right(base, Opcode::kAdd) && add_to_offset(node, base->input(1)->value, 0))
      base = base->input(0);
    if (index->is_constant(0) && base->is(Opcode::kAdd) && base->block == node->block &&
        node->opcode <= Opcode::kStore) {
      size_t scaled = base->input(0)->is(Opcode::kShl) || base->input(1)->is_constant() ? 0 : 1;
      node->shift = 0;
      index = base->input(scaled);
      base = base->input(1 - scaled);
    }
    // An int index is zero-extended, so its arithmetic cannot be moved into the address.
    while (index->type == Type::kLong) {
      if (has_constant_right(index, Opcode::kShl) && node->shift + index->input(1)->value <= 3)
        node->shift = static_cast<uint8_t>(node->shift + index->input(1)->value);
      else if (!has_constant_right(index, Opcode::kAdd) || !add_to_offset(node, index->input(1)->value, node->shift))
        break;
      index = index->input(0);
    }
    if (index->is_constant() && add_to_offset(node, index->value, node->shift)) index = graph_.int_constant(0);

    if (!node->is(Opcode::kStore)) return;
    Node*& value = node->inputs[2];
    if (value->is(Opcode::kNarrow) && size_of(value->memory_type) >= size_of(node->memory_type))
      value = value->input(0);
  }

  void lower_condition(Node* node) {
    while (!is_subtype_test(node->condition)) {
      if (node->input(0)->is_constant() && !node->input(1)->is_constant()) {
        std::swap(node->inputs[0], node->inputs[1]);
        node->condition = commute(node->condition);
      }
      if (!node->input(1)->is_constant(0) || node->condition > Condition::kLessEqual) return;
      const Node* tested = node->input(0);
      bool is_equality = node->condition <= Condition::kNotEqual, is_equal = node->condition == Condition::kEqual;
      if (tested->is(Opcode::kCompare)) {
        // Where NaN's stand-in passes the test, use the form that holds for NaN.
        Type type = tested->input(0)->type;
        if (is_floating(type) && !is_equality && holds_for(node->condition, tested->value, 0))
          node->condition = negate(negate(node->condition, Type::kInt), type);
      } else if (tested->is(Opcode::kTest) && is_equality) {
        node->condition = is_equal ? negate(tested->condition, tested->input(0)->type) : tested->condition;
      } else if (tested->is(Opcode::kAnd) && is_equality) {
        node->condition = is_equal ? Condition::kNoBits : Condition::kAnyBits;
      } else {
        return;
      }
      std::copy_n(tested->inputs.begin(), 2, node->inputs.begin());
    }
  }

  Graph& graph_;
  Builder build_;
  std::vector<uint32_t> uses_;  // As they were before lowering.
  std::vector<Node*> original_;
};

// They are read from their registers before anything else can take those.
void put_parameters_first(Block& entry) {
  auto end = entry.nodes.begin();
  for (auto node = end; node != entry.nodes.end(); ++node) {
    if ((*node)->is(Opcode::kParameter)) std::rotate(end++, node, node + 1);
  }
  std::sort(entry.nodes.begin(), end, [](const Node* a, const Node* b) { return a->value < b->value; });
}

bool split_edges_into_joins(Graph& graph) {
  size_t count = graph.blocks.size();
  for (size_t i = 0; i < count; ++i) {
    Block* block = graph.blocks[i];
    if (block->terminator()->is(Opcode::kJump)) continue;
    for (size_t edge = 0; edge < block->successors.size(); ++edge) {
      if (block->successors[edge]->predecessors.size() > 1) graph.split_edge(block, edge);
    }
  }
  return graph.blocks.size() != count;
}

}  // namespace

void lower_for_x86(Graph& graph) {
  analyze_control_flow(graph);
  Lowering lowering(graph);
  for (Block* block : graph.blocks) lowering.lower_block(block);
  graph.apply_replacements();
  remove_dead_code(graph);
  put_parameters_first(*graph.entry());
  if (split_edges_into_joins(graph)) analyze_control_flow(graph);
}

}  // namespace weft::jit
