// The fast paths of sync/lock_word.h: a biased lock in line, a thin one just out of line, and the rest in lock_stubs.
//
// A load that is wider than a recent store has to wait for the cache. So a thin lock, which is released by a store to
// its top byte, is recognised and tested by single bytes.
#include <bit>

#include "base/process_barrier.h"
#include "jit/x86/emitter.h"
#include "jit/x86/lock_stubs.h"

namespace weft::jit {

void Emitter::emit_monitor_enter() {
  Gpr object = input_gpr(0), top = scratch();
  Label pushed = new_label(), done = new_label();
  Label slow = out_of_line([=, this] {
    mov(scratch(), object);
    call_stub(stubs_.monitor_enter);
    record_site();
    jump(done);
  });
  auto load_top = [=, this] {
    mov(top, ptr[in_thread(kLocksTop)]);
    cmp(top, ptr[in_thread(kLocksEnd)]);
    jump_if(Flag::kEqual, slow);
  };
  cmp(byte[object + kLockTopByte], 0);
  jump_if(Flag::kLess, out_of_line([=, this] {
            load_top();
            test(byte[object + kLockTopByte], kHeldInTopByte);
            jump_if(Flag::kNotEqual, slow);
            lock();
            bts(dword[object + kLockWord], std::countr_zero(kHeldBit));
            jump_if(Flag::kBelow, slow);
            add(object, LockStack::kReleases);
            mov(ptr[top], object);
            sub(object, LockStack::kReleases);
            jump(pushed);
          }));
  mov(scratch(Type::kInt), ptr[object + kLockWord]);
  cmp(scratch(Type::kInt), ptr[in_thread(kLocksBias)]);
  jump_if(Flag::kNotEqual, slow);
  load_top();
  mov(ptr[top], object);
  bind(pushed);
  add(top, sizeof(Ref));
  mov(ptr[in_thread(kLocksTop)], top);
  bind(done);
}

void Emitter::emit_monitor_exit() {
  Gpr object = input_gpr(0), top = scratch();
  Label pop_entry = new_label(), done = new_label();
  Label slow = out_of_line([=, this] {
    mov(scratch(), object);
    call_stub(stubs_.monitor_exit);
    if (!node_->state) return jump(done);
    test(scratch(), scratch());
    jump_if(Flag::kNotEqual, done);
    deoptimize_here();
  });
  mov(top, ptr[in_thread(kLocksTop)]);
  cmp(ptr[top - sizeof(Ref)], object);
  jump_if(Flag::kNotEqual, out_of_line([=, this] {
            add(object, LockStack::kReleases);
            cmp(ptr[top - sizeof(Ref)], object);
            lea(object, ptr[object - LockStack::kReleases]);
            jump_if(Flag::kNotEqual, slow);
            test(byte[object + kLockWord], kContentionMask);
            jump_if(Flag::kNotEqual, slow);
            if (!has_process_barrier()) lock();
            sub(byte[object + kLockTopByte], kHeldInTopByte);
            test(byte[object + kLockWord], kContentionMask);
            jump_if(Flag::kEqual, pop_entry);
            lea(scratch(), ptr[object + kAlreadyReleased]);
            call_stub(stubs_.monitor_exit);
            jump(done);
          }));
  bind(pop_entry);
  sub(top, sizeof(Ref));
  mov(ptr[in_thread(kLocksTop)], top);
  bind(done);
}

}  // namespace weft::jit
