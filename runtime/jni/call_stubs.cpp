#include "runtime/jni/call_stubs.h"

#include <algorithm>
#include <cerrno>

#include "base/flags.h"
#include "base/sanitizers.h"
#include "base/units.h"
#include "jit/perf_map.h"
#include "jit/x86/assembler.h"
#include "objects/class.h"
#include "objects/code_cache.h"
#include "runtime/interpreter/stack_overflow.h"
#include "runtime/natives/unsafe_faults.h"
#include "runtime/observation/observer.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

// It makes a recursion through C overflow where Java calls, and can catch that, and not where C calls back.
constexpr size_t kCStackMargin = 16 * kKiB;

// Of a variable in static thread-local storage, which is as far from the thread pointer in every thread.
uint64_t thread_local_offset(const volatile void* variable) {
  return reinterpret_cast<uintptr_t>(variable) - reinterpret_cast<uintptr_t>(__builtin_thread_pointer());
}

// rbx holds the Java stack's rsp and r12 the Method, as C preserves both. r11 holds the function, and r10 is scratch.
class CallStubGenerator : jit::Assembler {
 public:
  explicit CallStubGenerator(const CallStubPlan& plan) : plan_(plan) {
    for (const NativeArgument& argument : plan.arguments) {
      if (argument.place.kind == NativePlace::kStack)
        scope_offset_ = std::max(scope_offset_, (argument.place.index + 1) * sizeof(Slot));
    }
  }

  std::span<std::byte> generate() {
    // An observer is told of each call, and ThreadSanitizer sees only the transitions that C++ makes.
    bool is_watched = flags.ObserveActions || flags.DetectRaces || kThreadSanitizer;
    jit::Label slow_begin = new_label(), slow_end = new_label();
    enter();
    if (is_watched)
      jump(slow_begin);
    else if (plan_.kind != CallStubPlan::kCritical)
      begin_in_line(slow_begin);
    jit::Label begun = here();
    for (const NativeArgument& argument : plan_.arguments) pass(argument);
    call(r11);
    deliver_results();
    if (!is_watched && plan_.result_type != BasicType::kReference) end_in_line(slow_end);

    bind(slow_end);
    call_vm(plan_.end);
    return_to_java();

    bind(slow_begin);
    call_vm(plan_.begin);
    mov(r11, rax);
    jump(begun);

    std::span<std::byte> blob = allocate_code(lay_out(), nullptr);
    if (blob.empty()) return blob;
    copy_to(blob.data());
    jit::add_to_perf_map(blob, "weft::call_stub");
    return blob;
  }

 private:
  Xbyak::RegExp local(uint32_t slot) const { return rbx - (slot + 1) * sizeof(Slot); }
  Xbyak::RegExp in_frame(size_t offset) const {
    return rbx - (plan_.argument_slots * sizeof(Slot) + sizeof(InterpretedFrame) - offset);
  }

  // Leaves the Java stack first, so that no signal handler overwrites the frame.
  void enter() {
    mov(rbx, rsp);
    mov(rsp, ptr[in_thread(offsetof(Thread, c_stack_top))]);
    sub(rsp, static_cast<uint32_t>(align_up(scope_offset_ + sizeof(NativeCallScope), 16)));
    plan_.frame_method ? mov(r12, to_slot(plan_.frame_method)) : mov(r12, rax);
    for (uint32_t slot = 0; slot < plan_.argument_slots; ++slot) {
      if (slot >= kArgumentRegisters) mov(rax, ptr[in_thread(offsetof(Thread, arguments) + slot * sizeof(Slot))]);
      mov(ptr[local(slot)], gpr(slot < kArgumentRegisters ? jit::kArgumentLocations[slot] : jit::Location{jit::kRax}));
    }
    static_assert(offsetof(InterpretedFrame, method) == 0);
    mov(ptr[in_frame(0)], r12);
    for (size_t offset = sizeof(Slot); offset < sizeof(InterpretedFrame); offset += sizeof(Slot))
      mov(qword[in_frame(offset)], 0);
    lea(rax, ptr[in_frame(std::bit_cast<uintptr_t>(FrameLink(static_cast<InterpretedFrame*>(nullptr))))]);
    mov(ptr[in_thread(offsetof(Thread, last_frame))], rax);
  }

  template <typename Function>
  void call_vm(Function* function) {
    mov(rdi, gpr(jit::kThreadRegister));
    lea(rsi, ptr[rsp + scope_offset_]);
    mov(rax, reinterpret_cast<uintptr_t>(function));
    call(rax);
  }

  // In a safe region a collector may be moving what a slot refers to, but that never makes it null.
  void load_argument(const Gpr& target, const NativeArgument& argument) {
    switch (argument.source) {
      case NativeArgument::kValue: return mov(target, ptr[local(argument.slot)]);
      case NativeArgument::kHandle:
        lea(target, ptr[local(argument.slot)]);
        cmp(qword[target], 0);
        return cmove(target, ptr[target]);
      case NativeArgument::kHeapAddress:
        mov(target, ptr[local(argument.slot)]);
        return add(target, ptr[local(argument.slot + 1)]);
      case NativeArgument::kEnvironment: return mov(target, gpr(jit::kThreadRegister));
      case NativeArgument::kClass:
        mov(target, ptr[r12 + offsetof(Method, holder)]);
        return mov(target, ptr[target + offsetof(Class, mirror_root)]);
    }
  }

  void pass(const NativeArgument& argument) {
    auto [kind, index] = argument.place;
    if (kind == NativePlace::kInteger) {
      load_argument(gpr(index < kIntegerArgumentRegisters ? jit::kArgumentLocations[index] : jit::Location{jit::kRax}),
                    argument);
    } else if (kind == NativePlace::kVector) {
      movq(Xmm(static_cast<int>(index)), qword[local(argument.slot)]);
    } else if (kind == NativePlace::kStack) {
      load_argument(r10, argument);
      mov(ptr[rsp + index * sizeof(Slot)], r10);
    } else if (kind == NativePlace::kFunction) {
      load_argument(r11, argument);
    }
  }

  // Leaves a single result in rdx.
  void deliver_results() {
    for (const NativeArgument& argument : plan_.arguments) {
      if (argument.place.kind < NativePlace::kResultBuffer) continue;
      load_argument(r10, argument);
      argument.place.kind == NativePlace::kErrnoBuffer ? store_errno() : fill_result_buffer();
    }
    travels_in_xmm(plan_.result_type) ? movq(rdx, xmm0) : mov(rdx, rax);
  }

  void store_errno() {
    mov(r11, thread_local_offset(&errno));
    putSeg(fs);
    mov(r11d, dword[r11]);
    mov(dword[r10], r11d);
  }

  void fill_result_buffer() {
    size_t offset = 0;
    for (NativePlace place : plan_.results) {
      if (place.kind == NativePlace::kVector)
        movq(qword[r10 + offset], Xmm(static_cast<int>(place.index)));
      else
        mov(ptr[r10 + offset], place.index == 0 ? rax : rdx);
      offset += bytes_in_result_buffer(place);
    }
  }

  // As prepare_native_call(), NativeCallScope::begin() and Thread::enter_safe_region().
  void begin_in_line(jit::Label slow) {
    lea(rax, ptr[rsp - kCStackMargin]);
    cmp(rax, ptr[in_thread(offsetof(Thread, c_stack_limit))]);
    jump_if(jit::Flag::kBelow, slow);
    cmp(rbx, ptr[in_thread(offsetof(Thread, stack_limit))]);
    jump_if(jit::Flag::kBelow, slow);
    mov(rax, thread_local_offset(&has_deferred_fault));
    putSeg(fs);
    movzx(eax, byte[rax]);
    or_(eax, dword[in_thread(offsetof(Thread, poll_word))]);
    jump_if(jit::Flag::kNotEqual, slow);
    if (plan_.kind == CallStubPlan::kJni) {
      mov(r11, ptr[r12 + offsetof(Method, native_function)]);
      test(r11, r11);
      jump_if(jit::Flag::kEqual, slow);
      mov(rax, jni_state());
      mov(outer_jni_state(), rax);
      lea(rax, ptr[rsp + scope_offset_ + kUnopenedScope]);
      mov(jni_state(), rax);
    }
    mov(dword[in_thread(offsetof(Thread, state))], static_cast<uint32_t>(ThreadState::kSafe));
  }

  // As Thread::leave_safe_region() and NativeCallScope::end(). The result is in rdx.
  void end_in_line(jit::Label slow) {
    if (plan_.kind != CallStubPlan::kCritical) {
      mov(eax, static_cast<uint32_t>(ThreadState::kSafe));
      mov(ecx, static_cast<uint32_t>(ThreadState::kRunning));
      lock();
      cmpxchg(dword[in_thread(offsetof(Thread, state))], ecx);
      jump_if(jit::Flag::kNotEqual, slow);
      mov(byte[in_thread(offsetof(Thread, may_have_changed))], 1);
    }
    mov(eax, dword[in_thread(offsetof(Thread, poll_word))]);
    or_(rax, ptr[in_thread(offsetof(Thread, pending_exception))]);
    jump_if(jit::Flag::kNotEqual, slow);
    if (plan_.kind == CallStubPlan::kJni) {
      test(byte[in_thread(offsetof(Thread, jni_state))], kUnopenedScope);
      jump_if(jit::Flag::kEqual, slow);
      mov(rax, outer_jni_state());
      mov(jni_state(), rax);
    }
    widen_result();
    return_to_java();
  }

  // As normalize_primitive().
  void widen_result() {
    switch (plan_.result_type) {
      case BasicType::kBoolean:
        xor_(eax, eax);
        test(dl, dl);
        return setne(al);
      case BasicType::kByte: return movsx(eax, dl);
      case BasicType::kChar: return movzx(eax, dx);
      case BasicType::kShort: return movsx(eax, dx);
      default: return mov(rax, rdx);
    }
  }

  void return_to_java() {
    mov(rsp, rbx);
    ret();
  }

  Memory jni_state() const { return ptr[in_thread(offsetof(Thread, jni_state))]; }
  Memory outer_jni_state() const { return ptr[rsp + scope_offset_ + offsetof(NativeCallScope, outer)]; }

  const CallStubPlan& plan_;
  size_t scope_offset_ = 0;  // Above the arguments on the C stack.
};

}  // namespace

std::span<std::byte> generate_call_stub(const CallStubPlan& plan) { return CallStubGenerator(plan).generate(); }

Result<> prepare_native_call(Thread& self) {
  if (static_cast<const std::byte*>(__builtin_frame_address(0)) < self.c_stack_limit + kCStackMargin)
    return throw_stack_overflow(self);
  if (Slot* end = self.last_frame.interpreted()->stack(); end < self.stack_limit) TRY(claim_reserved_stack(self, end));
  TRY(check_deferred_fault(self));
  if (self.observer) self.observer->before_native_call(self);
  return {};
}

}  // namespace weft
