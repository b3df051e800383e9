#include "jit/x86/lock_stubs.h"

#include "objects/class.h"
#include "sync/locking.h"
#include "sync/monitor.h"

namespace weft::jit {

Slot finish_monitor_exit(Thread& self, uintptr_t object) {
  if (!(object & kAlreadyReleased)) return monitor_exit(self, reinterpret_cast<Ref>(object));
  self.locks.top--;
  wake_successors(reinterpret_cast<Ref>(object - kAlreadyReleased));
  return 1;
}

Label LockStubAssembler::begin_saving() {
  align_to(16);
  Label start = here();
  push(rax);
  push(rcx);
  return start;
}

void LockStubAssembler::restore() {
  pop(rcx);
  pop(rax);
}

Label LockStubAssembler::quick_monitor_enter(Label slow_path) {
  static_assert(LockStack::kNoBiasYet < LockStack::kNeverBiased && LockStack::kNeverBiased < make_bias(0));
  Gpr object = scratch();
  Label start = begin_saving();
  Label slow = new_label(), thin = new_label(), unbiased = new_label(), push_entry = new_label();
  auto replace_fresh_word = [&] {
    xor_(eax, eax);
    lock();
    cmpxchg(ptr[object + kLockWord], ecx);
    jump_if(Flag::kNotEqual, slow);
  };
  mov(rax, ptr[in_thread(kLocksTop)]);
  cmp(rax, ptr[in_thread(kLocksEnd)]);
  jump_if(Flag::kEqual, slow);
  cmp(byte[object + kLockTopByte], 0);
  jump_if(Flag::kLess, thin);
  jump_if(Flag::kNotEqual, slow);

  mov(ecx, ptr[object + offsetof(Object, class_word)]);
  and_(ecx, kClassMask);
  cmp(byte[rcx + offsetof(Class, is_never_biased)], 0);
  jump_if(Flag::kNotEqual, unbiased);
  mov(ecx, ptr[in_thread(kLocksBias)]);
  cmp(ecx, LockStack::kNeverBiased);
  jump_if(Flag::kBelow, slow);
  jump_if(Flag::kEqual, unbiased);
  replace_fresh_word();
  jump(push_entry);

  bind(unbiased);
  mov(ecx, kThinBit | kHeldBit);
  replace_fresh_word();
  add(object, LockStack::kReleases);
  bind(push_entry);
  mov(rax, ptr[in_thread(kLocksTop)]);
  mov(ptr[rax], object);
  add(rax, sizeof(Ref));
  mov(ptr[in_thread(kLocksTop)], rax);
  restore();
  ret();

  bind(thin);
  sub(rax, sizeof(Ref));
  mov(rcx, ptr[rax]);
  xor_(rcx, object);
  cmp(rcx, LockStack::kReleases);
  jump_if(Flag::kBelowEqual, push_entry);
  cmp(rcx, object);  // Equal at the null below the entries.
  jump_if(Flag::kNotEqual, thin);

  bind(slow);
  restore();
  jump(slow_path);
  return start;
}

Label LockStubAssembler::quick_monitor_exit(Label slow_path) {
  // So an object that has been released already does not match its entry below.
  static_assert(kAlreadyReleased == LockStack::kReleases);
  Gpr object = scratch();
  Label start = begin_saving(), slow = new_label();
  mov(rax, ptr[in_thread(kLocksTop)]);
  lea(rcx, ptr[object + LockStack::kReleases]);
  cmp(ptr[rax - sizeof(Ref)], rcx);
  jump_if(Flag::kNotEqual, slow);
  mov(eax, ptr[object + kLockWord]);
  lea(ecx, ptr[rax + 1]);
  test(cl, kContentionMask);  // Zero if release_must_wake().
  jump_if(Flag::kEqual, slow);
  lea(ecx, ptr[rax - kHeldBit]);
  lock();
  cmpxchg(ptr[object + kLockWord], ecx);
  jump_if(Flag::kNotEqual, slow);
  sub(qword[in_thread(kLocksTop)], sizeof(Ref));
  restore();
  ret();

  bind(slow);
  restore();
  jump(slow_path);
  return start;
}

}  // namespace weft::jit
