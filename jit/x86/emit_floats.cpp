// Many scalar instructions keep the rest of their target, and so wait for its last writer. Where the target is not
// also a source it is cleared or overwritten first.
#include "jit/x86/emitter.h"

namespace weft::jit {

void Emitter::emit_floating_operation() {
  // The modes of roundsd, with the inexact exception suppressed.
  constexpr uint8_t kToNearest = 8, kDown = 9, kUp = 10;
  Xmm target = xmm(result());
  bool is_float = node_->type == Type::kFloat;
  auto round = [&](uint8_t mode) {
    load(result(), input(0));
    is_float ? roundss(target, target, mode) : roundsd(target, target, mode);
  };
  switch (node_->opcode) {
    case Opcode::kNeg:
    case Opcode::kAbs: return emit_sign_operation();
    case Opcode::kMin:
    case Opcode::kMax: return emit_floating_min_max();
    case Opcode::kSqrt: load(result(), input(0)); return is_float ? sqrtss(target, target) : sqrtsd(target, target);
    case Opcode::kFloor: return round(kDown);
    case Opcode::kCeil: return round(kUp);
    case Opcode::kRint: return round(kToNearest);
    case Opcode::kFma: return emit_fma();
    default: return emit_floating_arithmetic();
  }
}

void Emitter::emit_floating_arithmetic() {
  Value left = input(0), right = input(1);
  if ((effects_of(node_->opcode) & kCommutes) && (right.location == result() || !is_register(left.location)))
    std::swap(left, right);
  Location first = left.location;
  if (!cpu_.avx || !is_register(first)) {
    first = right.location == result() && left.location != result() ? kFloatScratchRegister : result();
    load(first, left);
  }
  with_operand(right, [&](const Operand& second) {
    bool is_float = node_->type == Type::kFloat;
    Xmm target = xmm(result()), source = xmm(first);
    switch (node_->opcode) {
      case Opcode::kAdd:
        if (cpu_.avx) return is_float ? vaddss(target, source, second) : vaddsd(target, source, second);
        return is_float ? addss(source, second) : addsd(source, second);
      case Opcode::kSub:
        if (cpu_.avx) return is_float ? vsubss(target, source, second) : vsubsd(target, source, second);
        return is_float ? subss(source, second) : subsd(source, second);
      case Opcode::kMul:
        if (cpu_.avx) return is_float ? vmulss(target, source, second) : vmulsd(target, source, second);
        return is_float ? mulss(source, second) : mulsd(source, second);
      case Opcode::kDiv:
        if (cpu_.avx) return is_float ? vdivss(target, source, second) : vdivsd(target, source, second);
        return is_float ? divss(source, second) : divsd(source, second);
      default: fatal(name_of(node_->opcode));
    }
  });
  if (!cpu_.avx) load(result(), {node_, first});
}

void Emitter::emit_sign_operation() {
  int64_t sign = node_->type == Type::kFloat ? INT32_MIN : INT64_MIN;
  bool negates = node_->is(Opcode::kNeg);
  movsd(float_scratch(), ptr[rip]);
  linker_.refer_relative(getSize(), literal(negates ? sign : ~sign));
  load(result(), input(0));
  negates ? xorps(xmm(result()), float_scratch()) : andps(xmm(result()), float_scratch());
}

// minsd and maxsd are right unless an operand is NaN or both are zeros.
void Emitter::emit_floating_min_max() {
  Value left = input(0), right = input(1);
  if (right.location == result()) std::swap(left, right);
  load(result(), left);
  Xmm target = xmm(result()), other = xmm(right.location);
  bool is_float = node_->type == Type::kFloat, is_min = node_->is(Opcode::kMin);
  Label done = new_label();
  compare_floats(result(), right.location, node_->type);
  jump_if(Flag::kEqual, out_of_line([=, this] {
            Label unordered = new_label();
            jump_if(Flag::kParity, unordered);
            is_min ? orps(target, other) : andps(target, other);
            jump(done);
            bind(unordered);
            is_float ? addss(target, other) : addsd(target, other);
            jump(done);
          }));
  if (is_min)
    is_float ? minss(target, other) : minsd(target, other);
  else
    is_float ? maxss(target, other) : maxsd(target, other);
  bind(done);
}

void Emitter::emit_fma() {
  Location sum = input(2).location == result() ? result() : kFloatScratchRegister;
  load(sum, input(2));
  node_->type == Type::kFloat ? vfmadd231ss(xmm(sum), input_xmm(0), input_xmm(1))
                              : vfmadd231sd(xmm(sum), input_xmm(0), input_xmm(1));
  load(result(), {node_, sum});
}

void Emitter::emit_conversion() {
  Type from = input(0).type(), to = node_->type;
  if (is_floating(from) && is_integral(to)) return emit_truncation();
  if (is_floating(to) && input(0).location != result()) xorps(xmm(result()), xmm(result()));
  with_operand(input(0), [&](const Operand& source) {
    if (to == Type::kLong) return movsxd(result_gpr().cvt64(), source);
    if (to == Type::kInt)
      return source.isREG() ? mov(result_gpr(), source.getReg().cvt32()) : mov(result_gpr(), source);
    Xmm target = xmm(result());
    if (is_integral(from)) return to == Type::kFloat ? cvtsi2ss(target, source) : cvtsi2sd(target, source);
    to == Type::kFloat ? cvtsd2ss(target, source) : cvtss2sd(target, source);
  });
}

// The instruction gives MIN_VALUE for all that is out of range. Java wants 0 for NaN and MAX_VALUE for the positive.
void Emitter::emit_truncation() {
  Gpr target = result_gpr();
  Type from = input(0).type();
  from == Type::kFloat ? cvttss2si(target, input_xmm(0)) : cvttsd2si(target, input_xmm(0));
  Label done = new_label();
  cmp(target, 1);
  jump_if(Flag::kOverflow, out_of_line([=, this] {
            xor_(scratch(Type::kInt), scratch(Type::kInt));
            xorps(float_scratch(), float_scratch());
            compare_floats(input(0).location, kFloatScratchRegister, from);
            move_if(Flag::kParity, target, kScratchRegister);
            jump_if(Flag::kBelow, done);
            not_(target);
            jump(done);
          }));
  bind(done);
}

}  // namespace weft::jit
