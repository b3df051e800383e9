#include "tests/jit/evaluator.h"

#include <cmath>
#include <limits>

#include "base/check.h"

namespace weft::jit {
namespace {

template <typename T>
T as(int64_t bits) {
  return from_slot<T>(static_cast<Slot>(bits));
}

template <typename Visit>
auto with_type(Type type, Visit visit) {
  if (type == Type::kInt) return visit(int32_t{});
  if (type == Type::kFloat) return visit(float{});
  return type == Type::kDouble ? visit(double{}) : visit(int64_t{});
}

template <typename T>
bool condition_holds(Condition condition, T a, T b) {
  switch (condition) {
    case Condition::kEqual: return a == b;
    case Condition::kNotEqual: return a != b;
    case Condition::kLess: return a < b;
    case Condition::kGreaterEqual: return a >= b;
    case Condition::kGreater: return a > b;
    case Condition::kLessEqual: return a <= b;
    default: break;
  }
  if constexpr (std::is_integral_v<T>) {
    if (condition >= Condition::kNoBits) return ((a & b) == 0) == (condition == Condition::kNoBits);
    constexpr T kSign = std::numeric_limits<T>::min();
    a ^= kSign;
    b ^= kSign;
  }
  switch (condition) {
    case Condition::kBelow: return !(a >= b);
    case Condition::kAboveEqual: return !(a < b);
    case Condition::kAbove: return !(a <= b);
    default: return !(a > b);
  }
}

template <typename T>
Slot integer_result(Opcode opcode, T a, T b) {
  using U = std::make_unsigned_t<T>;
  auto x = static_cast<U>(a), y = static_cast<U>(b);
  auto count = static_cast<int>(y % (8 * sizeof(T)));
  switch (opcode) {
    case Opcode::kAdd: return x + y;
    case Opcode::kSub: return x - y;
    case Opcode::kMul: return x * y;
    case Opcode::kDiv: return b == -1 ? 0 - x : static_cast<U>(a / b);
    case Opcode::kRem: return b == -1 ? 0 : static_cast<U>(a % b);
    case Opcode::kNeg: return 0 - x;
    case Opcode::kAbs: return a < 0 ? 0 - x : x;
    case Opcode::kMin: return a < b ? x : y;
    case Opcode::kMax: return a > b ? x : y;
    case Opcode::kMulHigh: return static_cast<Slot>(static_cast<__int128>(a) * b >> 64);
    case Opcode::kUnsignedMulHigh: return static_cast<Slot>(static_cast<unsigned __int128>(x) * y >> 64);
    case Opcode::kAnd: return x & y;
    case Opcode::kOr: return x | y;
    case Opcode::kXor: return x ^ y;
    case Opcode::kShl: return x << count;
    case Opcode::kShr: return static_cast<U>(a >> count);
    case Opcode::kUshr: return x >> count;
    case Opcode::kRotateLeft: return std::rotl(x, count);
    case Opcode::kReverseBytes: return __builtin_bswap64(x) >> (64 - 8 * sizeof(T));
    case Opcode::kBitCount: return static_cast<Slot>(std::popcount(x));
    case Opcode::kLeadingZeros: return static_cast<Slot>(std::countl_zero(x));
    case Opcode::kTrailingZeros: return static_cast<Slot>(std::countr_zero(x));
    default: fatal(name_of(opcode));
  }
}

template <typename T>
T floating_result(Opcode opcode, T a, T b, T c) {
  switch (opcode) {
    case Opcode::kAdd: return a + b;
    case Opcode::kSub: return a - b;
    case Opcode::kMul: return a * b;
    case Opcode::kDiv: return a / b;
    case Opcode::kNeg: return -a;
    case Opcode::kAbs: return std::abs(a);
    case Opcode::kMin: return std::isnan(a) || a < b || (a == b && std::signbit(a)) ? a : b;
    case Opcode::kMax: return std::isnan(a) || a > b || (a == b && !std::signbit(a)) ? a : b;
    case Opcode::kSqrt: return std::sqrt(a);
    case Opcode::kFloor: return std::floor(a);
    case Opcode::kCeil: return std::ceil(a);
    case Opcode::kRint: return std::nearbyint(a);
    case Opcode::kFma: return std::fma(a, b, c);
    default: fatal(name_of(opcode));
  }
}

template <typename To, typename From>
To converted(From value) {
  if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    constexpr To kLeast = std::numeric_limits<To>::min();
    if (std::isnan(value)) return 0;
    if (value <= static_cast<From>(kLeast)) return kLeast;
    if (value >= -static_cast<From>(kLeast)) return std::numeric_limits<To>::max();
  }
  return static_cast<To>(value);
}

}  // namespace

int64_t canonical(Type type, Slot bits) {
  if (type == Type::kFloat && std::isnan(from_slot<float>(bits))) return 0x7fc0'0000;
  if (type == Type::kDouble && std::isnan(from_slot<double>(bits))) return 0x7ff8'0000'0000'0000;
  return type == Type::kInt || type == Type::kFloat ? from_slot<int32_t>(bits) : from_slot<int64_t>(bits);
}

bool evaluate_condition(Condition condition, Type type, int64_t left, int64_t right) {
  return with_type(type, [&]<typename T>(T) { return condition_holds(condition, as<T>(left), as<T>(right)); });
}

int64_t evaluate_operation(const Node& node, std::span<const int64_t> inputs) {
  Type operands = node.input(0)->type;
  auto compute = [&]<typename T>(T) -> Slot {
    T a = as<T>(inputs[0]), b = as<T>(inputs.size() > 1 ? inputs[1] : 0);
    switch (node.opcode) {
      case Opcode::kConvert: return with_type(node.type, [&]<typename To>(To) { return to_slot(converted<To>(a)); });
      case Opcode::kBitcast: return to_slot(inputs[0]);
      case Opcode::kNarrow:
        if (node.memory_type == BasicType::kChar) return to_slot(as<uint16_t>(inputs[0]));
        return node.memory_type == BasicType::kByte ? to_slot(as<int8_t>(inputs[0])) : to_slot(as<int16_t>(inputs[0]));
      case Opcode::kCompare: return to_slot(a < b ? -1 : a > b ? 1 : a == b ? 0 : node.value);
      case Opcode::kTest: return condition_holds(node.condition, a, b);
      case Opcode::kSelect: return to_slot(inputs[condition_holds(node.condition, a, b) ? 2 : 3]);
      default:
        if constexpr (std::is_integral_v<T>)
          return integer_result(node.opcode, a, b);
        else
          return to_slot(floating_result(node.opcode, a, b, as<T>(inputs.back())));
    }
  };
  return canonical(node.type, with_type(operands, compute));
}

}  // namespace weft::jit
