// x86 orders all accesses but a store before a later load, so only a volatile store needs a fence.
#include "gc/card_barrier.h"
#include "gc/snapshot_barrier.h"
#include "gc/z/colors.h"
#include "jit/x86/emitter.h"

namespace weft::jit {

Xbyak::RegExp Emitter::address() const {
  auto offset = static_cast<size_t>(node_->value);
  Xbyak::RegExp sum = has_absolute_base(*node_) ? Xbyak::RegExp(static_cast<size_t>(input(0).node->value) + offset)
                                                : gpr(input(0).location) + offset;
  return input(1).node->is_constant(0) ? sum : sum + gpr(input(1).location) * (1 << node_->shift);
}

uint32_t Emitter::access_bits() const {
  return 8 * (node_->flags & kRawReference ? uint32_t{sizeof(Ref)} : size_of(node_->memory_type));
}

void Emitter::jump_if_snapshot_barrier_is_on(Label label) {
  cmp(byte[absolute(snapshot_barrier_switch)], 0);
  jump_if(Flag::kNotEqual, label);
}

// Comes before the node has changed any register.
void Emitter::report_store_of(size_t value_index) {
  // One colored barrier has both duties.
  int needless = z::colors ? kUnreported | kNoBarrier : kUnreported;
  if (!is_encoded() || (node_->flags & needless) == needless) return;
  Label done = new_label();
  Label slow = out_of_line([=, this] {
    load(kScratchRegister, input(value_index));
    movq(float_scratch(), scratch().cvt64());
    lea(scratch(), ptr[address()]);
    call_stub(stubs_.note_store);
    jump(done);
  });
  z::colors && !input(value_index).is_immediate() ? jump_if_slot_is_watched(slow)
                                                  : jump_if_snapshot_barrier_is_on(slow);
  bind(done);
}

void Emitter::emit_encoded_load() {
  if (z::colors) return emit_colored_load();
  mov(gpr(result(), Type::kInt), dword[address()]);
  shl(result_gpr(), kReferenceShift);
}

void Emitter::emit_referent_load() {
  Label done = new_label();
  jump_if_snapshot_barrier_is_on(out_of_line([=, this] {
    lea(scratch(), ptr[address()]);
    movq(float_scratch(), scratch().cvt64());
    load(kScratchRegister, input(0));
    call_stub(node_->flags & kUnreported ? stubs_.peek_any_field : stubs_.load_any_field);
    mov(result_gpr(), scratch());
    jump(done);
  }));
  emit_encoded_load();
  bind(done);
}

void Emitter::emit_load() {
  if (node_->flags & kMayBeReferent) return emit_referent_load();
  if (is_encoded()) return emit_encoded_load();
  if (z::colors && node_->type == Type::kRef && !input(0).node->is(Opcode::kThread)) return emit_shared_root_load();
  Memory source = Xbyak::AddressFrame(access_bits())[address()];
  if (node_->type == Type::kFloat) return movss(xmm(result()), source);
  if (node_->type == Type::kDouble) return movsd(xmm(result()), source);
  extend(result(), source, node_->memory_type);
}

void Emitter::encode(Location target, Value reference) {
  if (z::colors) return color_into(target, reference);
  // The low bits are zero, so a rotation does for a shift, and needs no copy.
  if (cpu_.bmi2 && is_register(reference.location)) return rorx(gpr(target), gpr(reference.location), kReferenceShift);
  load(target, reference);
  shr(gpr(target), kReferenceShift);
}

void Emitter::dirty_card_of_scratch() {
  WEFT_CHECK(kEncodingBase == 0);
  Memory card = byte[scratch() + reinterpret_cast<size_t>(card_table_base)];
  Label done = new_label();
  shr(scratch(), kCardShift);
  cmp(card, kDirtyCard);
  jump_if(Flag::kNotEqual, out_of_line([=, this] {
            mov(card, kDirtyCard);
            jump(done);
          }));
  bind(done);
}

void Emitter::emit_store() {
  uint32_t bits = access_bits();
  Memory target = Xbyak::AddressFrame(bits)[address()];
  Value value = input(2);
  report_store_of(2);
  if (value.is_immediate()) {
    int unused = 64 - static_cast<int>(bits);
    mov(target,
        static_cast<uint64_t>(static_cast<int64_t>(static_cast<uint64_t>(value.node->value) << unused) >> unused));
  } else if (!is_encoded()) {
    store(target, value);
  } else if (z::colors) {
    emit_colored_store();
  } else {
    encode(kScratchRegister, value);
    mov(target, scratch(Type::kInt));
    if (!(node_->flags & kNoBarrier)) {
      lea(scratch(), ptr[address()]);
      dirty_card_of_scratch();
    }
  }
  emit_fence();
}

// A locked instruction orders as mfence does, for less. Its operand lies away from the slots in use.
void Emitter::emit_fence() {
  if (!store_needs_fence(node_->mode)) return;
  lock();
  add(dword[rsp - kCacheLineSize], 0);
}

void Emitter::widen_found_value() {
  if (access_bits() < 32) extend(result(), result_gpr().changeBit(static_cast<int>(access_bits())), node_->memory_type);
  if (is_encoded()) z::colors ? shr(result_gpr(), z::kColorBits) : shl(result_gpr(), kReferenceShift);
}

void Emitter::emit_compare_and_swap() {
  bool is_colored = is_encoded() && z::colors;
  if (is_colored) heal_slot();
  report_store_of(3);
  // Coloring takes the scratch register.
  Gpr slot = is_colored ? gpr(temporary(1)) : scratch();
  lea(slot, ptr[address()]);
  for (auto [target, value] : {std::pair(temporary(0), input(3)), std::pair(Location{kRax}, input(2))})
    is_encoded() ? encode(target, value) : load(target, value);
  lock();
  cmpxchg(ptr[slot], gpr(temporary(0)).changeBit(static_cast<int>(access_bits())));
  if (node_->is(Opcode::kCompareAndSet)) {
    set_if(Flag::kEqual, kRax);
    movzx(eax, al);
  } else {
    widen_found_value();
  }
  if (is_encoded() && !is_colored) dirty_card_of_scratch();
}

void Emitter::emit_exchange() {
  if (is_encoded() && z::colors) heal_slot();
  report_store_of(2);
  is_encoded() ? encode(result(), input(2)) : load(result(), input(2));
  Xbyak::Reg exchanged = result_gpr().changeBit(static_cast<int>(access_bits()));
  if (node_->is(Opcode::kGetAndAdd)) {
    lock();
    xadd(ptr[address()], exchanged);
  } else {
    xchg(ptr[address()], exchanged);
  }
  widen_found_value();
  if (!is_encoded() || z::colors) return;
  lea(scratch(), ptr[address()]);
  dirty_card_of_scratch();
}

}  // namespace weft::jit
