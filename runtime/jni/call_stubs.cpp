#include "runtime/jni/call_stubs.h"

#include <algorithm>
#include <cerrno>

#include "base/units.h"
#include "jit/perf_map.h"
#include "jit/x86/assembler.h"
#include "objects/class.h"
#include "objects/code_cache.h"

namespace weft {
namespace {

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
    enter();
    if (plan_.begin) {
      call_vm(plan_.begin);
      mov(r11, rax);
    }
    for (const NativeArgument& argument : plan_.arguments) pass(argument);
    call(r11);
    deliver_results();
    leave_for_java();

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
    if (size_t bytes = align_up(scope_offset_ + plan_.scope_bytes, 16)) sub(rsp, static_cast<uint32_t>(bytes));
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

  // Leaves a single result in rax.
  void deliver_results() {
    for (const NativeArgument& argument : plan_.arguments) {
      if (argument.place.kind < NativePlace::kResultBuffer) continue;
      load_argument(r10, argument);
      argument.place.kind == NativePlace::kErrnoBuffer ? store_errno() : fill_result_buffer();
    }
    if (plan_.results.size() == 1 && plan_.results[0].kind == NativePlace::kVector) movq(rax, xmm0);
  }

  // The C library's thread-local storage is static, so errno is as far from the thread pointer in every thread.
  void store_errno() {
    mov(r11, to_slot(&errno) - to_slot(__builtin_thread_pointer()));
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

  void leave_for_java() {
    jit::Label done = new_label();
    if (plan_.ends_only_to_poll) {
      cmp(dword[in_thread(offsetof(Thread, poll_word))], 0);
      jump_if(jit::Flag::kEqual, done);
    }
    mov(rdx, rax);
    call_vm(plan_.end);
    bind(done);
    mov(rsp, rbx);
    ret();
  }

  const CallStubPlan& plan_;
  size_t scope_offset_ = 0;  // Above the arguments on the C stack.
};

}  // namespace

std::span<std::byte> generate_call_stub(const CallStubPlan& plan) { return CallStubGenerator(plan).generate(); }

}  // namespace weft
