#include "jit/x86/emitter.h"

namespace weft::jit {

// Tests the first two inputs, and returns the flag that is set if the node's condition holds.
Flag Emitter::emit_condition() {
  static constexpr Flag kFlags[] = {Flag::kEqual,   Flag::kNotEqual,   Flag::kLess,  Flag::kGreaterEqual,
                                    Flag::kGreater, Flag::kLessEqual,  Flag::kBelow, Flag::kAboveEqual,
                                    Flag::kAbove,   Flag::kBelowEqual, Flag::kEqual, Flag::kNotEqual,
                                    Flag::kEqual,   Flag::kNotEqual};
  Value left = input(0), right = input(1);
  if (is_floating(left.type())) return emit_floating_condition();
  Condition condition = node_->condition;
  bool tests_bits = condition == Condition::kNoBits || condition == Condition::kAnyBits;
  auto apply = [&](const Operand& first) {
    if (right.is_immediate())
      return tests_bits ? test(first, immediate(right.node->value)) : cmp(first, immediate(right.node->value));
    with_operand(right, [&](const Operand& second) {
      if (!tests_bits) return cmp(first, second);
      return second.isREG() ? test(first, second.getReg()) : test(second, first.getReg());
    });
  };
  if (is_subtype_test(condition))
    emit_subtype_test();
  else if (is_register(left.location) && right.node->is_constant(0) && !tests_bits)
    test(input_gpr(0), input_gpr(0));
  else
    with_operand(left, apply);
  return kFlags[static_cast<int>(condition)];
}

void Emitter::compare_floats(Location left, Location right, Type type) {
  type == Type::kFloat ? ucomiss(xmm(left), xmm(right)) : ucomisd(xmm(left), xmm(right));
}

// An unordered comparison sets the flags of "below" and "equal" together.
Flag Emitter::emit_floating_condition() {
  Location left = input(0).location, right = input(1).location;
  Type type = input(0).type();
  Condition condition = node_->condition;
  if (!is_ordering(condition)) {
    movaps(float_scratch(), xmm(left));
    type == Type::kFloat ? cmpeqss(float_scratch(), xmm(right)) : cmpeqsd(float_scratch(), xmm(right));
    movd(scratch().cvt32(), float_scratch());
    test(scratch(Type::kInt), scratch(Type::kInt));
    return condition == Condition::kEqual ? Flag::kNotEqual : Flag::kEqual;
  }
  bool holds_for_nan = condition >= Condition::kBelow;
  if (holds_for_nan) condition = negate(condition, type);
  if (condition == Condition::kLess || condition == Condition::kLessEqual) {
    std::swap(left, right);
    condition = commute(condition);
  }
  compare_floats(left, right, type);
  Flag flag = condition == Condition::kGreater ? Flag::kAbove : Flag::kAboveEqual;
  return holds_for_nan ? !flag : flag;
}

void Emitter::emit_test() {
  set_if(emit_condition(), kScratchRegister);
  movzx(result_gpr(), scratch().cvt8());
}

void Emitter::emit_select() {
  Flag flag = emit_condition();
  Value chosen = input(2), other = input(3);
  if (chosen.location == result()) {
    std::swap(chosen, other);
    flag = !flag;
  }
  load(result(), other);
  if (is_floating(node_->type)) {
    Label done = new_label();
    jump_if(!flag, done);
    load(result(), chosen);
    return bind(done);
  }
  Location source = is_register(chosen.location) ? chosen.location : kScratchRegister;
  load(source, chosen);
  move_if(flag, result_gpr(), source);
}

// (left > right) - (left < right), in which NaN counts as less unless the operands are exchanged.
void Emitter::emit_compare() {
  Location left = input(0).location, right = input(1).location;
  bool floating = is_floating(input(0).type()), is_exchanged = floating && node_->value > 0;
  if (is_exchanged) std::swap(left, right);
  floating ? compare_floats(left, right, input(0).type()) : cmp(input_gpr(0), input_gpr(1));
  set_if(floating ? Flag::kAbove : Flag::kGreater, is_exchanged ? kScratchRegister : result());
  set_if(floating ? Flag::kBelow : Flag::kLess, is_exchanged ? result() : kScratchRegister);
  sub(result_gpr().cvt8(), scratch().cvt8());
  movsx(result_gpr(), result_gpr().cvt8());
}

}  // namespace weft::jit
