// AVX2. Everything here is VEX-encoded, as some processors stall when older encodings meet the upper halves in use.
#include "jit/x86/emitter.h"

namespace weft::jit {

void Emitter::emit_vector_node() {
  switch (node_->opcode) {
    case Opcode::kLoad: return emit_vector_load();
    case Opcode::kStore: return store(yword[address()], input(2));
    case Opcode::kBroadcast: return emit_broadcast();
    case Opcode::kReduce: return emit_reduction();
    case Opcode::kSelect: return emit_vector_select();
    case Opcode::kConvert: return emit_vector_conversion();
    case Opcode::kShl:
    case Opcode::kShr:
    case Opcode::kUshr: return emit_vector_shift();
    case Opcode::kReverseBytes: return emit_vector_byte_reversal();
    case Opcode::kNeg:
    case Opcode::kAbs: {
      Xbyak::Ymm target = ymm(result()), source = ymm(input(0).location), signs = ymm(kFloatScratchRegister);
      if (node_->lane == BasicType::kInt) return vpabsd(target, source);
      vpcmpeqd(signs, signs, signs);
      node_->lane == BasicType::kFloat ? vpslld(signs, signs, 31) : vpsllq(signs, signs, 63);
      return node_->is(Opcode::kNeg) ? vxorps(target, signs, source) : vandnps(target, signs, source);
    }
    case Opcode::kSqrt:
      return node_->lane == BasicType::kFloat ? vsqrtps(ymm(result()), ymm(input(0).location))
                                              : vsqrtpd(ymm(result()), ymm(input(0).location));
    default:
      with_operand(input(1), [&](const Operand& right) {
        combine_lanes(node_->opcode, ymm(result()), ymm(input(0).location), right);
      });
  }
}

void Emitter::emit_vector_load() {
  Xbyak::Ymm target = ymm(result());
  Memory source = ptr[address()];
  if (size_of(node_->memory_type) == size_of(node_->lane)) return vmovups(target, source);
  bool to_int = node_->lane == BasicType::kInt;
  switch (node_->memory_type) {
    case BasicType::kBoolean: return to_int ? vpmovzxbd(target, source) : vpmovzxbq(target, source);
    case BasicType::kByte: return to_int ? vpmovsxbd(target, source) : vpmovsxbq(target, source);
    case BasicType::kChar: return to_int ? vpmovzxwd(target, source) : vpmovzxwq(target, source);
    case BasicType::kShort: return to_int ? vpmovsxwd(target, source) : vpmovsxwq(target, source);
    default: return vpmovsxdq(target, source);
  }
}

void Emitter::emit_broadcast() {
  Location source = input(0).location;
  if (!is_register(source)) {
    source = kScratchRegister;
    load(source, input(0));
  }
  if (source < kFirstFloatRegister) {
    vmovq(xmm(result()), gpr(source).cvt64());
    source = result();
  }
  switch (size_of(node_->lane)) {
    case 1: return vpbroadcastb(ymm(result()), xmm(source));
    case 2: return vpbroadcastw(ymm(result()), xmm(source));
    case 8: vpbroadcastq(ymm(result()), xmm(source)); break;
    default: vpbroadcastd(ymm(result()), xmm(source));
  }
  if (node_->value == 0) return;
  constexpr int64_t kLaneNumbers = 0x0706'0504'0302'0100;
  Xbyak::Ymm numbers = ymm(kFloatScratchRegister);
  node_->lane == BasicType::kInt ? vpmovzxbd(numbers, ptr[rip]) : vpmovzxbq(numbers, ptr[rip]);
  linker_.refer_relative(getSize(), literal(kLaneNumbers));
  combine_lanes(Opcode::kAdd, ymm(result()), ymm(result()), numbers);
}

void Emitter::emit_vector_select() {
  Xbyak::Ymm mask = ymm(kFloatScratchRegister), left = ymm(input(0).location), right = ymm(input(1).location);
  Xbyak::Ymm if_set = ymm(input(2).location), if_clear = ymm(input(3).location);
  auto ordinal = static_cast<size_t>(node_->condition);
  bool is_wide = size_of(node_->lane) == 8;
  if (is_floating(type_of(node_->memory_type))) {
    // The predicates of vcmpps, in the order of Condition.
    constexpr uint8_t kPredicates[] = {0x00, 0x04, 0x01, 0x0d, 0x0e, 0x02, 0x09, 0x05, 0x06, 0x0a};
    is_wide ? vcmppd(mask, left, right, kPredicates[ordinal]) : vcmpps(mask, left, right, kPredicates[ordinal]);
  } else {
    if (ordinal % 2 != 0) std::swap(if_set, if_clear);
    auto positive = static_cast<Condition>(ordinal & ~size_t{1});
    if (positive == Condition::kLess) std::swap(left, right);
    if (positive == Condition::kEqual)
      is_wide ? vpcmpeqq(mask, left, right) : vpcmpeqd(mask, left, right);
    else
      is_wide ? vpcmpgtq(mask, left, right) : vpcmpgtd(mask, left, right);
  }
  vpblendvb(ymm(result()), if_clear, if_set, mask);
}

// Between int and float. The instruction gives MIN_VALUE for all that is out of range; see emit_truncation().
void Emitter::emit_vector_conversion() {
  constexpr uint8_t kOrdered = 0x07;
  Xbyak::Ymm target = ymm(result()), source = ymm(input(0).location), mask = ymm(kFloatScratchRegister);
  if (node_->lane == BasicType::kFloat) return vcvtdq2ps(target, source);
  vcvttps2dq(target, source);
  vpandn(mask, source, target);
  vpsrad(mask, mask, 31);
  vpxor(target, target, mask);
  vcmpps(mask, source, source, kOrdered);
  vpand(target, target, mask);
}

// Folds halves together, in the input's own register.
void Emitter::emit_reduction() {
  constexpr uint8_t kSwapQuadwords = 0b0100'1110;
  auto opcode = static_cast<Opcode>(node_->value);
  Xmm halves = float_scratch(), folded = input_xmm(0);
  WEFT_CHECK(allocation_.liveness.uses_at(position_)[0].is_last);
  vextracti128(halves, ymm(input(0).location), 1);
  combine_lanes(opcode, folded, folded, halves);
  vpshufd(halves, folded, kSwapQuadwords);
  combine_lanes(opcode, folded, folded, halves);
  if (node_->type == Type::kLong) {
    vmovq(result_gpr().cvt64(), folded);
  } else {
    vpsrlq(halves, folded, 32);
    combine_lanes(opcode, folded, folded, halves);
    vmovd(result_gpr().cvt32(), folded);
  }
}

void Emitter::emit_vector_shift() {
  Xbyak::Ymm target = ymm(result()), source = ymm(input(0).location);
  bool is_int = node_->lane == BasicType::kInt;
  auto count = static_cast<uint8_t>(input(1).node->value & (is_int ? 31 : 63));
  if (node_->is(Opcode::kShr) && is_int) return vpsrad(target, source, count);
  if (node_->is(Opcode::kShl)) return is_int ? vpslld(target, source, count) : vpsllq(target, source, count);
  is_int ? vpsrld(target, source, count) : vpsrlq(target, source, count);
  if (node_->is(Opcode::kUshr)) return;
  // No instruction keeps the signs of longs. Flipping the shifted sign and subtracting it spreads it upwards.
  Xbyak::Ymm sign = ymm(kFloatScratchRegister);
  vpcmpeqd(sign, sign, sign);
  vpsllq(sign, sign, 63);
  vpsrlq(sign, sign, count);
  vpxor(target, target, sign);
  vpsubq(target, target, sign);
}

void Emitter::emit_vector_byte_reversal() {
  constexpr int64_t kNextQuadword = 0x0808'0808'0808'0808;
  int64_t order = node_->lane == BasicType::kInt ? 0x0405'0607'0001'0203 : 0x0001'0203'0405'0607;
  Xbyak::Ymm shuffle = ymm(kFloatScratchRegister);
  vmovq(float_scratch(), ptr[rip]);
  linker_.refer_relative(getSize(), literal(order));
  vmovhps(float_scratch(), float_scratch(), ptr[rip]);
  linker_.refer_relative(getSize(), literal(order + kNextQuadword));
  vinserti128(shuffle, shuffle, float_scratch(), 1);
  vpshufb(ymm(result()), ymm(input(0).location), shuffle);
}

// From the products of halves. The target is neither operand.
void Emitter::multiply_long_lanes(const Xmm& target, const Xmm& left, const Xmm& right) {
  Xbyak::Ymm part = ymm(kFloatScratchRegister);
  vpsrlq(target, left, 32);
  vpmuludq(target, target, right);
  vpsrlq(part, right, 32);
  vpmuludq(part, part, left);
  vpaddq(target, target, part);
  vpsllq(target, target, 32);
  vpmuludq(part, left, right);
  vpaddq(target, target, part);
}

void Emitter::combine_lanes(Opcode opcode, const Xmm& target, const Xmm& left, const Operand& right) {
  if (is_floating(type_of(node_->lane))) {
    bool is_float = node_->lane == BasicType::kFloat;
    switch (opcode) {
      case Opcode::kAdd: return is_float ? vaddps(target, left, right) : vaddpd(target, left, right);
      case Opcode::kSub: return is_float ? vsubps(target, left, right) : vsubpd(target, left, right);
      case Opcode::kMul: return is_float ? vmulps(target, left, right) : vmulpd(target, left, right);
      case Opcode::kDiv: return is_float ? vdivps(target, left, right) : vdivpd(target, left, right);
      default: break;
    }
    // For NaN and for two zeros the instructions give their second operand, so each is done both ways round.
    constexpr uint8_t kUnordered = 0x03;
    Xbyak::Ymm other = ymm(kFloatScratchRegister), second(right.getIdx());
    if (opcode == Opcode::kMin) {
      is_float ? vminps(target, left, second) : vminpd(target, left, second);
      is_float ? vminps(other, second, left) : vminpd(other, second, left);
      return vorps(target, target, other);
    }
    is_float ? vmaxps(target, left, second) : vmaxpd(target, left, second);
    is_float ? vmaxps(other, second, left) : vmaxpd(other, second, left);
    vandps(target, target, other);
    is_float ? vcmpps(other, left, second, kUnordered) : vcmppd(other, left, second, kUnordered);
    return vorps(target, target, other);
  }
  using Instruction = void (Emitter::*)(const Xmm&, const Xmm&, const Operand&);
  constexpr Instruction kAdditions[] = {&Emitter::vpaddb, &Emitter::vpaddw, &Emitter::vpaddd, &Emitter::vpaddq};
  constexpr Instruction kSubtractions[] = {&Emitter::vpsubb, &Emitter::vpsubw, &Emitter::vpsubd, &Emitter::vpsubq};
  int log_size = std::countr_zero(size_of(node_->lane));
  switch (opcode) {
    case Opcode::kAdd: return (this->*kAdditions[log_size])(target, left, right);
    case Opcode::kSub: return (this->*kSubtractions[log_size])(target, left, right);
    case Opcode::kMul:
      if (log_size == 3) return multiply_long_lanes(target, left, Xbyak::Ymm(right.getIdx()));
      return log_size == 1 ? vpmullw(target, left, right) : vpmulld(target, left, right);
    case Opcode::kAnd: return vpand(target, left, right);
    case Opcode::kOr: return vpor(target, left, right);
    case Opcode::kXor: return vpxor(target, left, right);
    case Opcode::kMin: return vpminsd(target, left, right);
    case Opcode::kMax: return vpmaxsd(target, left, right);
    default: fatal(name_of(opcode));
  }
}

}  // namespace weft::jit
