// Xbyak encodes the instructions; jumps and addresses go through the Linker.
#pragma once

#include <cstdlib>

#define XBYAK_NO_EXCEPTION
#include <xbyak/xbyak.h>

#include "base/check.h"
#include "jit/x86/linker.h"
#include "jit/x86/registers.h"
#include "threads/thread.h"

namespace weft::jit {

class Assembler : protected Xbyak::CodeGenerator {
 protected:
  using Type = jit::Type;  // Hides a private name of the base.
  using Operand = Xbyak::Operand;
  using Memory = Xbyak::Address;
  using Gpr = Xbyak::Reg32e;
  using Xmm = Xbyak::Xmm;

  Assembler() : CodeGenerator(4 * kKiB, Xbyak::AutoGrow, &buffer_allocator_) {}

  static int width_of(Type type) { return type == Type::kInt || type == Type::kFloat ? 32 : 64; }
  static Gpr gpr(Location reg, Type type = Type::kLong) { return Gpr(reg, width_of(type)); }
  static Xmm xmm(Location reg) { return Xmm(reg - kFirstFloatRegister); }
  static Xbyak::Ymm ymm(Location reg) { return Xbyak::Ymm(reg - kFirstFloatRegister); }
  static Gpr scratch(Type type = Type::kLong) { return gpr(kScratchRegister, type); }
  static Xmm float_scratch() { return xmm(kFloatScratchRegister); }
  static Xbyak::RegExp in_thread(size_t offset) { return gpr(kThreadRegister) + offset; }
  // Below 2 GiB.
  static Xbyak::RegExp absolute(const void* address) { return Xbyak::RegExp(reinterpret_cast<size_t>(address)); }
  static uint32_t immediate(int64_t value) { return static_cast<uint32_t>(value); }

  Label new_label() { return linker_.new_label(); }
  void bind(Label label) { linker_.bind(getSize(), label); }
  Label here() {
    Label label = new_label();
    bind(label);
    return label;
  }
  void jump_if(Flag flag, Label label) { linker_.jump(getSize(), flag, label); }
  void jump(Label label) { jump_if(Flag::kAlways, label); }
  void align_to(uint8_t alignment) { linker_.align(getSize(), alignment); }
  void call_stub(const void* stub) { transfer_to_stub(0xe8, stub); }
  void jump_to_stub(const void* stub) { transfer_to_stub(0xe9, stub); }

  // Xbyak has a function for each condition, so these two give it the opcode themselves.
  void set_if(Flag flag, Location target) {
    if (target >= kRsp) db(0x40 | target >> 3);
    db(0x0f);
    db(0x90 | static_cast<int>(flag));
    db(0xc0 | (target & 7));
  }
  void move_if(Flag flag, const Gpr& target, Location source) {
    int prefix = (target.isBit(64) ? 8 : 0) | (target.getIdx() >> 3) << 2 | source >> 3;
    if (prefix != 0) db(0x40 | prefix);
    db(0x0f);
    db(0x40 | static_cast<int>(flag));
    db(0xc0 | (target.getIdx() & 7) << 3 | (source & 7));
  }

  size_t lay_out() {
    if (int error = Xbyak::GetError()) fatal(Xbyak::ConvertErrorToString(error));
    return linker_.lay_out(getSize());
  }
  void copy_to(std::byte* start) const { linker_.copy_to({getCode(), getSize()}, start); }

  Linker linker_;

 private:
  // The buffer is never executed.
  struct BufferAllocator : Xbyak::Allocator {
    uint8_t* alloc(size_t size) override { return static_cast<uint8_t*>(std::malloc(size)); }
    void free(uint8_t* buffer) override { std::free(buffer); }
    bool useProtect() const override { return false; }
  };

  void transfer_to_stub(int opcode, const void* stub) {
    db(opcode);
    dd(0);
    linker_.refer_external(getSize(), stub);
  }

  static inline BufferAllocator buffer_allocator_;
};

}  // namespace weft::jit
