#include "jit/x86/emitter.h"

namespace weft::jit {

void Emitter::emit_integer_operation() {
  Gpr target = result_gpr();
  auto count_bits = [&](void (Emitter::*instruction)(const Xbyak::Reg&, const Operand&)) {
    with_operand(input(0),
                 [&](const Operand& source) { (this->*instruction)(gpr(result(), input(0).type()), source); });
  };
  switch (node_->opcode) {
    case Opcode::kAdd: return emit_add();
    case Opcode::kMul: return emit_multiply();
    case Opcode::kDiv:
    case Opcode::kRem: return emit_division();
    case Opcode::kMulHigh:
    case Opcode::kUnsignedMulHigh: return emit_multiply_high();
    case Opcode::kShl:
    case Opcode::kShr:
    case Opcode::kUshr:
    case Opcode::kRotateLeft: return emit_shift();
    case Opcode::kMin:
    case Opcode::kMax: return emit_integer_min_max();
    case Opcode::kNeg: load(result(), input(0)); return neg(target);
    case Opcode::kAbs:
      load(kScratchRegister, input(0));
      mov(target, scratch(node_->type));
      neg(target);
      return move_if(Flag::kSign, target, kScratchRegister);
    case Opcode::kReverseBytes: load(result(), input(0)); return bswap(target);
    case Opcode::kBitCount: return count_bits(&Emitter::popcnt);
    case Opcode::kLeadingZeros: return count_bits(&Emitter::lzcnt);
    case Opcode::kTrailingZeros: return count_bits(&Emitter::tzcnt);
    case Opcode::kNarrow:
      return extend(result(), input_gpr(0).changeBit(static_cast<int>(8 * size_of(node_->memory_type))),
                    node_->memory_type);
    case Opcode::kAnd:
      if (input(1).node->is_constant(UINT32_MAX) && is_register(input(0).location))
        return mov(target.cvt32(), input_gpr(0).cvt32());
      return emit_two_address();
    default: return emit_two_address();
  }
}

// `source` is as wide as `type`.
void Emitter::extend(Location target, const Operand& source, BasicType type) {
  Gpr whole = gpr(target, Type::kInt);
  if (type == BasicType::kByte || type == BasicType::kShort) return movsx(whole, source);
  if (type == BasicType::kBoolean || type == BasicType::kChar) return movzx(whole, source);
  mov(Gpr(target, static_cast<int>(source.getBit())), source);
}

void Emitter::emit_two_address() {
  Value left = input(0), right = input(1);
  Gpr target = result_gpr();
  if (right.location == result() && left.location != result()) {
    std::swap(left, right);
    if (node_->is(Opcode::kSub)) {
      neg(target);
      return with_operand(right, [&](const Operand& source) { add(target, source); });
    }
  }
  load(result(), left);
  auto apply = [&](const auto& source) {
    switch (node_->opcode) {
      case Opcode::kAdd: return add(target, source);
      case Opcode::kSub: return sub(target, source);
      case Opcode::kAnd: return and_(target, source);
      case Opcode::kOr: return or_(target, source);
      case Opcode::kXor: return xor_(target, source);
      default: fatal(name_of(node_->opcode));
    }
  };
  right.is_immediate() ? apply(immediate(right.node->value)) : with_operand(right, apply);
}

void Emitter::emit_add() {
  Value left = input(0), right = input(1);
  if (is_register(left.location) && left.location != result() && right.location != result()) {
    if (right.is_immediate())
      return lea(result_gpr(), ptr[gpr(left.location) + static_cast<size_t>(right.node->value)]);
    if (is_register(right.location)) return lea(result_gpr(), ptr[gpr(left.location) + gpr(right.location)]);
  }
  emit_two_address();
}

void Emitter::emit_multiply() {
  Value left = input(0), right = input(1);
  Gpr target = result_gpr();
  if (right.is_immediate()) {
    auto factor = static_cast<int>(right.node->value);
    if (is_register(left.location) && (factor == 3 || factor == 5 || factor == 9))
      return lea(target, ptr[gpr(left.location) + gpr(left.location) * (factor - 1)]);
    return with_operand(left, [&](const Operand& source) { imul(target, source, factor); });
  }
  if (right.location == result()) std::swap(left, right);
  load(result(), left);
  with_operand(right, [&](const Operand& source) { imul(target, source); });
}

// idiv traps on MIN_VALUE / -1, so that divisor is dealt with apart.
void Emitter::emit_division() {
  Type type = node_->type;
  Location divisor = input(1).location;
  if (!is_register(divisor) || divisor == kRax || divisor == kRdx) divisor = kScratchRegister;
  load(divisor, input(1));
  load(kRax, input(0));
  Label done = new_label();
  cmp(gpr(divisor, type), immediate(-1));
  jump_if(Flag::kEqual, out_of_line([=, this] {
            neg(gpr(kRax, type));
            xor_(edx, edx);
            jump(done);
          }));
  type == Type::kInt ? cdq() : cqo();
  idiv(gpr(divisor, type));
  bind(done);
}

void Emitter::emit_multiply_high() {
  Value left = input(0), right = input(1);
  if (right.location == kRax || (right.location == kAsConstant && left.location != kRax)) std::swap(left, right);
  load(kRax, left);
  with_operand(right, [&](const Operand& source) { node_->is(Opcode::kMulHigh) ? imul(source) : mul(source); });
}

void Emitter::emit_shift() {
  Gpr target = result_gpr();
  Opcode opcode = node_->opcode;
  auto shift_in_place = [&](const Gpr& value, const auto& count) {
    switch (opcode) {
      case Opcode::kShl: return shl(value, count);
      case Opcode::kShr: return sar(value, count);
      case Opcode::kUshr: return shr(value, count);
      default: return rol(value, count);
    }
  };
  if (input(1).node->is_constant()) {
    load(result(), input(0));
    return shift_in_place(target, static_cast<int>(input(1).node->value));
  }
  if (cpu_.bmi2 && opcode != Opcode::kRotateLeft) {
    Gpr count = gpr(input(1).location, node_->type);
    return with_operand(input(0), [&](const Operand& source) {
      if (opcode == Opcode::kShl) return shlx(target, source, count);
      opcode == Opcode::kShr ? sarx(target, source, count) : shrx(target, source, count);
    });
  }
  load(kScratchRegister, input(0));
  load(kRcx, input(1));
  shift_in_place(scratch(node_->type), cl);
  mov(target, scratch(node_->type));
}

void Emitter::emit_integer_min_max() {
  Value left = input(0), right = input(1);
  if (right.location == result()) std::swap(left, right);
  load(result(), left);
  cmp(result_gpr(), gpr(right.location, node_->type));
  move_if(node_->is(Opcode::kMin) ? Flag::kGreater : Flag::kLess, result_gpr(), right.location);
}

}  // namespace weft::jit
