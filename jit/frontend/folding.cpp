#include "jit/frontend/folding.h"

#include <algorithm>
#include <utility>

#include "objects/class.h"
#include "objects/java_arithmetic.h"

namespace weft::jit {
namespace {

constexpr Range kIntRange = {INT32_MIN, INT32_MAX};
constexpr Range kLongRange = {INT64_MIN, INT64_MAX};

double floating_value(const Node* constant) {
  if (constant->type == Type::kDouble) return std::bit_cast<double>(constant->value);
  return std::bit_cast<float>(static_cast<int32_t>(constant->value));
}

int bits_in(Type type) { return type == Type::kInt ? 32 : 64; }
uint64_t unsigned_value(const Node* constant) {
  return constant->type == Type::kInt ? static_cast<uint32_t>(constant->value) : static_cast<uint64_t>(constant->value);
}

Range range_of_type(BasicType type) {
  switch (type) {
    case BasicType::kBoolean: return {0, UINT8_MAX};
    case BasicType::kByte: return {INT8_MIN, INT8_MAX};
    case BasicType::kChar: return {0, UINT16_MAX};
    case BasicType::kShort: return {INT16_MIN, INT16_MAX};
    case BasicType::kInt: return kIntRange;
    default: return kLongRange;
  }
}

Range range_within(const Node* node, int depth) {
  Range any = node->type == Type::kInt ? kIntRange : kLongRange;
  if (node->is_constant()) return {node->value, node->value};
  if (depth == 0) return any;
  auto input_range = [&](size_t index) { return range_within(node->input(index), depth - 1); };
  switch (node->opcode) {
    case Opcode::kArrayLength: return {0, kMaxArrayLength};
    case Opcode::kTest:
    case Opcode::kCompareAndSet: return {0, 1};
    case Opcode::kLoad:
    case Opcode::kNarrow: return range_of_type(node->memory_type);
    case Opcode::kConvert:
      return node->type == Type::kLong && node->input(0)->type == Type::kInt ? input_range(0) : any;
    case Opcode::kAnd:
      for (Range operand : {input_range(0), input_range(1)}) {
        if (operand.low >= 0) any = {0, std::min(any.high, operand.high)};
      }
      return any;
    case Opcode::kShr:
    case Opcode::kUshr: {
      if (!node->input(1)->is_constant()) return any;
      int count = static_cast<int>(node->input(1)->value) & (bits_in(node->type) - 1);
      Range operand = input_range(0);
      if (node->is(Opcode::kShr) || operand.low >= 0) return {operand.low >> count, operand.high >> count};
      return count == 0 ? any : Range{0, any.high >> (count - 1)};
    }
    default: return any;
  }
}

template <typename T>
T value_in(const Node* constant) {
  return from_slot<T>(static_cast<Slot>(constant->value));
}

template <typename T>
Node* constant_of(Graph& graph, T value) {
  if constexpr (std::is_same_v<T, int32_t>) return graph.int_constant(value);
  if constexpr (std::is_same_v<T, int64_t>) return graph.long_constant(value);
  if constexpr (std::is_same_v<T, float>) return graph.float_constant(value);
  if constexpr (std::is_same_v<T, double>) return graph.double_constant(value);
}

// Calls `visit` with a zero of the C++ type for a numeric `type`.
template <typename Visit>
Node* with_type(Type type, Visit&& visit) {
  if (is_integral(type)) return type == Type::kInt ? visit(int32_t{}) : visit(int64_t{});
  return type == Type::kFloat ? visit(float{}) : visit(double{});
}

template <typename T>
Node* fold_integers(Graph& graph, Opcode opcode, T a, T b) {
  auto distance = static_cast<int32_t>(b);
  switch (opcode) {
    case Opcode::kRem: return b == 0 ? nullptr : constant_of(graph, java::remainder(a, b));
    case Opcode::kMin: return constant_of(graph, std::min(a, b));
    case Opcode::kMax: return constant_of(graph, std::max(a, b));
    case Opcode::kAnd: return constant_of(graph, a & b);
    case Opcode::kOr: return constant_of(graph, a | b);
    case Opcode::kXor: return constant_of(graph, a ^ b);
    case Opcode::kShl: return constant_of(graph, java::shift_left(a, distance));
    case Opcode::kShr: return constant_of(graph, java::shift_right(a, distance));
    case Opcode::kUshr: return constant_of(graph, java::shift_right_unsigned(a, distance));
    default: return nullptr;
  }
}

template <typename T>
Node* fold_constants(Graph& graph, const Node& operation) {
  T a = value_in<T>(operation.input(0)), b = value_in<T>(operation.input(1));
  switch (operation.opcode) {
    case Opcode::kAdd: return constant_of(graph, java::add(a, b));
    case Opcode::kSub: return constant_of(graph, java::subtract(a, b));
    case Opcode::kMul: return constant_of(graph, java::multiply(a, b));
    case Opcode::kDiv: return std::is_integral_v<T> && b == 0 ? nullptr : constant_of(graph, java::divide(a, b));
    case Opcode::kCompare:
      return graph.int_constant(operation.value < 0 ? java::compare<T, -1>(a, b) : java::compare<T, 1>(a, b));
    default:
      if constexpr (std::is_integral_v<T>) return fold_integers(graph, operation.opcode, a, b);
      return nullptr;
  }
}

Node* fold_unary_constant(Graph& graph, const Node& operation) {
  const Node* input = operation.input(0);
  int width = bits_in(input->type);
  switch (operation.opcode) {
    case Opcode::kNeg:
      return with_type(input->type,
                       [&]<typename T>(T) { return constant_of(graph, java::negate(value_in<T>(input))); });
    case Opcode::kConvert:
      return with_type(input->type, [&]<typename From>(From) {
        return with_type(operation.type,
                         [&]<typename To>(To) { return constant_of(graph, java::convert<To>(value_in<From>(input))); });
      });
    case Opcode::kBitcast: return graph.constant(operation.type, input->value);
    case Opcode::kNarrow:
      if (operation.memory_type == BasicType::kByte) return graph.int_constant(static_cast<int8_t>(input->value));
      if (operation.memory_type == BasicType::kChar) return graph.int_constant(static_cast<uint16_t>(input->value));
      return graph.int_constant(static_cast<int16_t>(input->value));
    case Opcode::kBitCount: return graph.int_constant(std::popcount(unsigned_value(input)));
    case Opcode::kLeadingZeros: return graph.int_constant(std::countl_zero(unsigned_value(input)) - (64 - width));
    case Opcode::kTrailingZeros: return graph.int_constant(std::min(width, std::countr_zero(unsigned_value(input))));
    default: return nullptr;
  }
}

Node* fold_unary(Graph& graph, const Node& operation) {
  Node* input = operation.input(0);
  if (input->is_constant()) return fold_unary_constant(graph, operation);
  if (operation.is(Opcode::kNarrow)) {
    Range have = range_of(input), room = range_of_type(operation.memory_type);
    return have.low >= room.low && have.high <= room.high ? input : nullptr;
  }
  bool undoes_widening = operation.is(Opcode::kConvert) && operation.type == Type::kInt && input->type == Type::kLong &&
                         input->is(Opcode::kConvert) && input->input(0)->type == Type::kInt;
  bool undoes_bitcast = operation.is(Opcode::kBitcast) && input->is(Opcode::kBitcast);
  return undoes_widening || undoes_bitcast ? input->input(0) : nullptr;
}

// The identities of an integer operation whose right operand is a constant.
Node* fold_identity(Opcode opcode, Node* left, Node* right) {
  int64_t value = right->value;
  switch (opcode) {
    case Opcode::kAdd:
    case Opcode::kSub:
    case Opcode::kXor: return value == 0 ? left : nullptr;
    case Opcode::kOr: return value == 0 ? left : value == -1 ? right : nullptr;
    case Opcode::kMul: return value == 1 ? left : value == 0 ? right : nullptr;
    case Opcode::kDiv: return value == 1 ? left : nullptr;
    case Opcode::kShl:
    case Opcode::kShr:
    case Opcode::kUshr: return (value & (bits_in(left->type) - 1)) == 0 ? left : nullptr;
    case Opcode::kAnd: {
      if (value == 0) return right;
      Range range = range_of(left);
      bool is_low_mask = value > 0 && std::has_single_bit(static_cast<uint64_t>(value) + 1);
      return value == -1 || (is_low_mask && range.low >= 0 && range.high <= value) ? left : nullptr;
    }
    default: return nullptr;
  }
}

// The ways in which two integers can compare, signed and unsigned, for which the condition holds.
uint32_t outcomes_of(Condition condition) {
  constexpr uint32_t kSame = 1, kLessBelow = 2, kLessAbove = 4, kGreaterBelow = 8, kGreaterAbove = 16, kAll = 31;
  constexpr uint32_t kOfEvenConditions[] = {kSame, kLessBelow | kLessAbove, kGreaterBelow | kGreaterAbove,
                                            kLessBelow | kGreaterBelow, kLessAbove | kGreaterAbove};
  int ordinal = static_cast<int>(condition);
  return kOfEvenConditions[ordinal / 2] ^ (ordinal % 2 ? kAll : 0);
}

std::optional<bool> compare_ranges(Condition condition, Range left, Range right) {
  auto less = [](Range a, Range b) -> std::optional<bool> {
    if (a.high < b.low) return true;
    if (a.low >= b.high) return false;
    return std::nullopt;
  };
  // Signed and unsigned order agree within each half of the integers, and are opposite across them.
  auto below = [&](Range a, Range b) -> std::optional<bool> {
    if (b.low == 0 && b.high == 0) return false;
    if ((a.low < 0) != (a.high < 0) || (b.low < 0) != (b.high < 0)) return std::nullopt;
    return (a.low < 0) == (b.low < 0) ? less(a, b) : b.low < 0;
  };
  switch (condition) {
    case Condition::kEqual:
      if (left.high < right.low || right.high < left.low) return false;
      return left.low == left.high && right.low == right.high ? std::optional(true) : std::nullopt;
    case Condition::kLess: return less(left, right);
    case Condition::kGreater: return less(right, left);
    case Condition::kBelow: return below(left, right);
    case Condition::kAbove: return below(right, left);
    default: return std::nullopt;
  }
}

bool compare_floating(Condition condition, double a, double b) {
  if (condition >= Condition::kBelow) return !compare_floating(negate(condition, Type::kDouble), a, b);
  switch (condition) {
    case Condition::kEqual: return a == b;
    case Condition::kNotEqual: return a != b;
    case Condition::kLess: return a < b;
    case Condition::kGreaterEqual: return a >= b;
    case Condition::kGreater: return a > b;
    default: return a <= b;
  }
}

// `condition` is the first of a pair of opposites.
std::optional<bool> fold_positive_condition(Condition condition, const Node* left, const Node* right) {
  bool are_constants = left->is_constant() && right->is_constant();
  if (condition == Condition::kSubtype) {
    if (left == right) return true;
    if (!are_constants || !left->value || !right->value) return std::nullopt;
    return reinterpret_cast<Class*>(left->value)->is_subtype_of(reinterpret_cast<Class*>(right->value));
  }
  if (condition == Condition::kNoBits) {
    if (left->is_constant(0) || right->is_constant(0)) return true;
    return are_constants ? std::optional((left->value & right->value) == 0) : std::nullopt;
  }
  if (left == right) return condition == Condition::kEqual;
  if (left->type != Type::kRef) return compare_ranges(condition, range_of(left), range_of(right));
  // Each object has one constant, and a new object differs from all that there were.
  auto is_unique = [](const Node* node) {
    return node->is_floating_constant() || node->is(Opcode::kNew) || node->is(Opcode::kNewArray);
  };
  bool is_null_test = right->is_constant() && (left->flags & kNonNull);
  return is_null_test || (is_unique(left) && is_unique(right)) ? std::optional(false) : std::nullopt;
}

}  // namespace

Range range_of(const Node* node) { return range_within(node, 3); }

Node* fold(Graph& graph, const Node& operation) {
  if (operation.inputs.size() == 1) return fold_unary(graph, operation);
  if (operation.inputs.size() != 2) return nullptr;
  Node* left = operation.input(0);
  Node* right = operation.input(1);
  if (operation.is(Opcode::kTest)) {
    std::optional<bool> outcome = fold_condition(operation.condition, left, right);
    return outcome ? graph.int_constant(*outcome) : nullptr;
  }
  if (!right->is_constant()) return nullptr;
  if (left->is_constant())
    return with_type(left->type, [&]<typename T>(T) { return fold_constants<T>(graph, operation); });
  return is_integral(left->type) ? fold_identity(operation.opcode, left, right) : nullptr;
}

bool canonicalize(Graph& graph, Node& operation) {
  constexpr int64_t kSmall = 1 << 24;
  if (operation.inputs.size() < 2) return false;
  Node *&left = operation.inputs[0], *&right = operation.inputs[1];
  if (has_address(operation.opcode)) {
    if (!right->is_constant() || right->value < 0 || right->value >= kSmall || operation.value >= kSmall) return false;
    if (right == graph.int_constant(0) && operation.shift == 0) return false;
    operation.value += right->value << std::exchange(operation.shift, 0);
    right = graph.int_constant(0);
    return true;
  }
  if (!is_integral(operation.type)) return false;
  bool changed = (effects_of(operation.opcode) & kCommutes) && left->is_constant() && !right->is_constant();
  if (changed) std::swap(left, right);
  if (!right->is_constant()) return changed;
  if (operation.is(Opcode::kSub)) {
    operation.opcode = Opcode::kAdd;
    right = graph.constant(operation.type, java::negate(right->value));
    changed = true;
  }
  if (!operation.is(Opcode::kAdd) || !left->is(Opcode::kAdd) || !left->input(1)->is_constant()) return changed;
  right = graph.constant(operation.type, java::add(right->value, left->input(1)->value));
  left = left->input(0);
  return true;
}

bool computes_the_same(const Node& a, const Node& b) {
  return a.opcode == b.opcode && a.type == b.type && a.value == b.value && a.condition == b.condition &&
         a.memory_type == b.memory_type &&
         std::equal(a.inputs.begin(), a.inputs.end(), b.inputs.begin(), b.inputs.end());
}

std::optional<bool> fold_condition(Condition condition, const Node* left, const Node* right) {
  if (is_floating(left->type)) {
    if (!left->is_constant() || !right->is_constant()) return std::nullopt;
    return compare_floating(condition, floating_value(left), floating_value(right));
  }
  bool is_negative = static_cast<int>(condition) % 2;
  std::optional<bool> outcome =
      fold_positive_condition(is_negative ? negate(condition, left->type) : condition, left, right);
  return outcome ? std::optional(*outcome != is_negative) : std::nullopt;
}

bool implies(Condition known, Condition asked) {
  if (known >= Condition::kNoBits || asked >= Condition::kNoBits) return known == asked;
  return (outcomes_of(known) & ~outcomes_of(asked)) == 0;
}

}  // namespace weft::jit
