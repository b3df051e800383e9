#include "jit/x86/emitter.h"
#include "objects/site_encoding.h"

namespace weft::jit {

Emitter::Memory Emitter::slot_of(const Node& value) const {
  size_t index = kFirstSpillPosition - kOriginalReturnPosition + allocation_.values[value.id].slot;
  return (value.type == Type::kVector ? yword : width_of(value.type) == 32 ? dword : qword)[rsp + index * sizeof(Slot)];
}

Label Emitter::literal(int64_t bits) {
  auto [entry, is_new] = literals_.try_emplace(bits);
  if (is_new) entry->second = new_label();
  return entry->second;
}

void Emitter::with_operand(Value value, FunctionRef<void(const Operand&)> emit) {
  const Node& node = *value.node;
  if (value.location == kInSlot) return emit(slot_of(node));
  if (value.location < kFirstFloatRegister) return emit(gpr(value.location, node.type));
  if (node.type == Type::kVector) return emit(ymm(value.location));
  if (is_register(value.location)) return emit(xmm(value.location));
  if (node.is(Opcode::kObject) || is_floating(node.type)) {
    emit((width_of(node.type) == 32 ? dword : qword)[rip]);
    Label data = node.is(Opcode::kObject) ? data_label(static_cast<size_t>(node.value)) : literal(node.value);
    return linker_.refer_relative(getSize(), data);
  }
  load_constant(kScratchRegister, node);
  emit(scratch(node.type));
}

void Emitter::load_constant(Location target, const Node& constant) {
  if (target >= kFirstFloatRegister) {
    if (constant.value == 0) return xorps(xmm(target), xmm(target));
    movsd(xmm(target), ptr[rip]);
    return linker_.refer_relative(getSize(), literal(constant.value));
  }
  if (constant.is(Opcode::kObject))
    return with_operand({&constant, kAsConstant}, [&](const Operand& source) { mov(gpr(target), source); });
  auto bits = static_cast<uint64_t>(constant.value);
  mov(gpr(target), width_of(constant.type) == 32 ? static_cast<uint32_t>(bits) : bits);
}

// The target may be of the other kind: the bits move as they are.
void Emitter::load(Location target, Value value) {
  Location source = value.location;
  if (source == target) return;
  if (source == kAsConstant) return load_constant(target, *value.node);
  if (value.type() == Type::kVector)
    return with_operand(value, [&](const Operand& from) { vmovups(ymm(target), from); });
  bool is_narrow = width_of(value.type()) == 32;
  if (target < kFirstFloatRegister) {
    if (source == kInSlot) return mov(gpr(target, value.type()), slot_of(*value.node));
    if (source < kFirstFloatRegister) return mov(gpr(target, value.type()), gpr(source, value.type()));
    return is_narrow ? movd(gpr(target).cvt32(), xmm(source)) : movq(gpr(target).cvt64(), xmm(source));
  }
  if (source == kInSlot)
    return is_narrow ? movss(xmm(target), slot_of(*value.node)) : movsd(xmm(target), slot_of(*value.node));
  if (source < kFirstFloatRegister) return movq(xmm(target), gpr(source).cvt64());
  movaps(xmm(target), xmm(source));
}

// Writes as much as `target` is wide.
void Emitter::store(const Memory& target, Value value) {
  if (value.is_immediate()) return mov(target, static_cast<uint64_t>(value.node->value));
  if (value.type() == Type::kVector) {
    if (is_register(value.location)) return vmovups(target, ymm(value.location));
    // Piece by piece, as the floating scratch register may be breaking a cycle of moves.
    for (size_t offset = 0; offset < kVectorBytes; offset += sizeof(Slot)) {
      mov(scratch(), ptr[slot_of(*value.node).getRegExp() + offset]);
      mov(ptr[target.getRegExp() + offset], scratch());
    }
    return;
  }
  if (!is_register(value.location)) {
    load(kScratchRegister, value);
    value.location = kScratchRegister;
  }
  if (value.location >= kFirstFloatRegister)
    return target.isBit(32) ? movss(target, xmm(value.location)) : movsd(target, xmm(value.location));
  mov(target, gpr(value.location).changeBit(static_cast<int>(target.getBit())));
}

void Emitter::transfer(Value from, Value to) {
  if (to.location == kInSlot) return store(slot_of(*to.node), from);
  // Between instructions the flags are free.
  if (from.location == kAsConstant && from.node->is_constant(0) && to.location < kFirstFloatRegister)
    return xor_(gpr(to.location, Type::kInt), gpr(to.location, Type::kInt));
  load(to.location, from);
}

void Emitter::store_if_spilled(const Node& value) {
  const Allocation::Value& allocated = allocation_.values[value.id];
  if (allocated.is_stored_at_definition) store(slot_of(value), {&value, allocated.definition});
}

// Does all of transfers_ as if at once. One is safe when no other has yet to read its destination. When none is, only
// cycles are left, and one of them is broken by setting a source aside.
void Emitter::emit_transfers() {
  auto cell = [&](Value value) -> size_t {
    if (value.location == kAsConstant) return readers_.size() - 1;
    return value.location == kInSlot ? kRegisterCount + allocation_.values[value.node->id].slot : value.location;
  };
  std::erase_if(transfers_, [&](const Transfer& move) { return cell(move.from) == cell(move.to); });
  for (const Transfer& move : transfers_) ++readers_[cell(move.from)];
  while (!transfers_.empty()) {
    size_t waiting = 0;
    for (const Transfer& move : transfers_) {
      if (readers_[cell(move.to)] != 0) {
        transfers_[waiting++] = move;
        continue;
      }
      transfer(move.from, move.to);
      --readers_[cell(move.from)];
    }
    if (waiting == transfers_.size()) {
      Value& source = transfers_.front().from;
      load(kFloatScratchRegister, source);
      --readers_[cell(source)];
      source.location = kFloatScratchRegister;
      ++readers_[cell(source)];
    }
    transfers_.resize(waiting);
  }
}

}  // namespace weft::jit
