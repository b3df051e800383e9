// Granlund and Montgomery, "Division by Invariant Integers using Multiplication", section 5.
#include "jit/x86/division.h"

namespace weft::jit {
namespace {

int bits_in(Type type) { return type == Type::kInt ? 32 : 64; }

uint64_t magnitude_of(int64_t value) {
  return value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
}

Node* shift_by(Builder& build, Opcode opcode, Node* value, int count) {
  return count == 0 ? value : build.binary(opcode, value, build.graph().int_constant(count));
}

// Adds 2^log - 1 to a negative dividend, so that dropping its low bits rounds towards zero.
Node* bias_for_power_of_two(Builder& build, Node* dividend, int log) {
  int bits = bits_in(dividend->type);
  Node* sign = log == 1 ? dividend : shift_by(build, Opcode::kShr, dividend, bits - 1);
  return build.binary(Opcode::kAdd, shift_by(build, Opcode::kUshr, sign, bits - log), dividend);
}

Node* divide_by_magnitude(Builder& build, Node* dividend, uint64_t divisor, bool may_be_negative) {
  if (divisor == 1) return dividend;
  int log = static_cast<int>(std::bit_width(divisor - 1));
  if (std::has_single_bit(divisor))
    return shift_by(build, Opcode::kShr, may_be_negative ? bias_for_power_of_two(build, dividend, log) : dividend, log);

  // The multiplier is 2^(bits + shift) / divisor, rounded up, for the least shift at which that is exact enough.
  int bits = bits_in(dividend->type);
  int shift = 0;
  auto power = [&] { return static_cast<unsigned __int128>(1) << (bits + shift); };
  while (divisor - power() % divisor > uint64_t{2} << shift) ++shift;
  auto multiplier = static_cast<int64_t>(power() / divisor + 1);
  Node* factor = build.graph().long_constant(multiplier);

  Node* floor;
  if (dividend->type == Type::kInt) {
    Node* product = build.binary(Opcode::kMul, build.add(Opcode::kConvert, Type::kLong, {dividend}), factor);
    floor = build.add(Opcode::kConvert, Type::kInt, {shift_by(build, Opcode::kShr, product, bits + shift)});
  } else {
    Node* high = build.binary(Opcode::kMulHigh, dividend, factor);
    // A multiplier of 64 bits was taken as negative.
    if (multiplier < 0) high = build.binary(Opcode::kAdd, high, dividend);
    floor = shift_by(build, Opcode::kShr, high, shift);
  }
  return may_be_negative ? build.binary(Opcode::kSub, floor, shift_by(build, Opcode::kShr, dividend, bits - 1)) : floor;
}

}  // namespace

Node* divide_by_constant(Builder& build, Node* dividend, int64_t divisor, bool may_be_negative) {
  Node* quotient = divide_by_magnitude(build, dividend, magnitude_of(divisor), may_be_negative);
  return divisor < 0 ? build.add(Opcode::kNeg, dividend->type, {quotient}) : quotient;
}

Node* remainder_by_constant(Builder& build, Node* dividend, int64_t divisor, bool may_be_negative) {
  uint64_t magnitude = magnitude_of(divisor);
  auto constant = [&](uint64_t bits) { return build.graph().constant(dividend->type, static_cast<int64_t>(bits)); };
  if (magnitude == 1) return constant(0);
  if (!may_be_negative && std::has_single_bit(magnitude))
    return build.binary(Opcode::kAnd, dividend, constant(magnitude - 1));
  Node* multiple = std::has_single_bit(magnitude)
                       ? build.binary(Opcode::kAnd, bias_for_power_of_two(build, dividend, std::countr_zero(magnitude)),
                                      constant(0 - magnitude))
                       : build.binary(Opcode::kMul, divide_by_magnitude(build, dividend, magnitude, may_be_negative),
                                      constant(magnitude));
  return build.binary(Opcode::kSub, dividend, multiple);
}

}  // namespace weft::jit
