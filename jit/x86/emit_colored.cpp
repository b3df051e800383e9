// Accesses to colored slots, as in gc/z/barriers.h. None of their slow paths is a safepoint.
#include "gc/z/colors.h"
#include "jit/x86/emitter.h"
#include "objects/root.h"

namespace weft::jit {

// The low byte of a reference holds its color.
void Emitter::jump_if_bad(const Gpr& reference, Label label) {
  test(byte[absolute(&z::colors->bad)], reference.cvt8());
  jump_if(Flag::kNotEqual, label);
}

void Emitter::emit_colored_load() {
  // The slow path needs the address.
  bool overwrites_address = result() == input(0).location || result() == input(1).location;
  Gpr loaded = overwrites_address ? scratch() : result_gpr();
  Label done = new_label();
  mov(loaded, qword[address()]);
  jump_if_bad(loaded, out_of_line([=, this] {
                lea(scratch(), ptr[address()]);
                call_stub(stubs_.load_colored);
                mov(result_gpr(), scratch());
                jump(done);
              }));
  if (overwrites_address) mov(result_gpr(), loaded);
  shr(result_gpr(), z::kColorBits);
  bind(done);
}

void Emitter::emit_shared_root_load() {
  Label done = new_label();
  mov(scratch(), to_slot(&load_stale_root));
  cmp(qword[scratch()], 0);
  jump_if(Flag::kNotEqual, out_of_line([=, this] {
            lea(scratch(), ptr[address()]);
            call_stub(stubs_.load_root);
            mov(result_gpr(), scratch());
            jump(done);
          }));
  mov(result_gpr(), qword[address()]);
  bind(done);
}

void Emitter::heal_slot() {
  Label done = new_label();
  mov(scratch(), qword[address()]);
  jump_if_bad(scratch(), out_of_line([=, this] {
                lea(scratch(), ptr[address()]);
                call_stub(stubs_.load_colored);
                jump(done);
              }));
  bind(done);
}

// The regions of one object are all watched or none is, so its start stands for the slot.
void Emitter::jump_if_slot_is_watched(Label label) {
  if (input(0).type() == Type::kRef && is_register(input(0).location))
    mov(scratch(), input_gpr(0));
  else
    lea(scratch(), ptr[address()]);
  shr(scratch(), z::colors->region_shift);
  cmp(byte[scratch() + to_slot(z::colors->is_watched)], 0);
  jump_if(Flag::kNotEqual, label);
}

void Emitter::load_good_color_of(const Gpr& object) {
  mov(scratch(), object);
  shr(scratch(), z::colors->region_shift);
  movzx(scratch(Type::kInt), byte[scratch() + to_slot(z::colors->good)]);
}

void Emitter::color_into(Location target, Value reference) {
  load(target, reference);
  load_good_color_of(gpr(target));
  shl(gpr(target), z::kColorBits);
  or_(gpr(target), scratch());
}

// Two steps of eight leave the value's own register as it is.
void Emitter::emit_colored_store() {
  static_assert(1 << z::kColorBits == 2 * 8);
  Gpr object = input_gpr(2);
  load_good_color_of(object);
  for (int step = 0; step < 2; ++step) lea(scratch(), ptr[scratch() + object * 8]);
  mov(qword[address()], scratch());
}

}  // namespace weft::jit
