#include "jit/x86/stubs.h"

#include "gc/access.h"
#include "gc/store_filter.h"
#include "gc/z/remembered_set.h"
#include "jit/backend.h"
#include "jit/observed_site.h"
#include "jit/perf_map.h"
#include "jit/x86/lock_stubs.h"
#include "objects/code_cache.h"
#include "objects/site_encoding.h"
#include "sync/locking.h"

namespace weft::jit {
namespace {

void run_unwind(Thread& self) { runtime_entries.unwind(self); }
void run_deoptimize(Thread& self) { runtime_entries.deoptimize(self); }
void run_poll(Thread& self) { self.poll_slow(); }
void run_budget_spent(Thread& self) { runtime_entries.budget_spent(self); }
Ref run_new_instance(Thread& self, const Class& klass) { return runtime_entries.new_instance(self, klass); }
Ref run_new_array(Thread& self, const Class& klass, int32_t length) {
  return runtime_entries.new_array(self, klass, length);
}
void run_monitor_enter(Thread& self, Ref object) {
  (self.continuation ? runtime_entries.monitor_enter_in_continuation : monitor_enter)(self, object);
}
void run_note_store(Thread&, NarrowRef* slot, Ref value) { note_store(slot, value); }
void run_note_colored_store(Thread&, ColoredRef* slot, Ref value) { z::note_store(slot, value); }
Ref run_load_colored(Thread&, ColoredRef* slot) { return z::load_reference<AccessMode::kAcquireRelease>(slot); }
Ref run_load_root(Thread&, const Ref* root) { return load_root(root); }

template <bool kKeepsAlive>
Ref run_load_any_field(Thread&, Ref object, uintptr_t slot) {
  size_t offset = slot - reinterpret_cast<uintptr_t>(object);
  return is_referent(object, offset) ? load_referent(object, kKeepsAlive) : load_field<Ref>(object, offset);
}

class StubGenerator : LockStubAssembler {
 public:
  const Stubs* generate() {
    Label unwind = new_label(), call_vm = begin_stub();
    enter_c(0);
    call(scratch());
    mov(rsp, rbx);
    jump_if_thrown(unwind);
    ret();

    bind(unwind);
    enter_c(0);
    call_function(run_unwind);
    ud2();

    // The return address that led here, or that the unwinder passed over, is still just below rsp.
    Label on_return = begin_stub();
    sub(rsp, sizeof(Slot));
    Label deoptimize = here();
    save_registers();
    deoptimize_saved_ = here();
    enter_c(kSavedBytes);
    call_function(run_deoptimize);
    ud2();

    Label poll = slow_path(run_poll, false), budget_spent = slow_path(run_budget_spent, false);
    Label new_instance = slow_path(run_new_instance, true), new_array = slow_path(run_new_array, true);
    Label enter = quick_monitor_enter(slow_path(run_monitor_enter, false));
    Label exit = quick_monitor_exit(slow_path(finish_monitor_exit, false));
    Label store = z::colors ? colored_store(slow_path(run_note_colored_store, false))
                            : filtered_store(slow_path(run_note_store, false));
    Label colored = slow_path(run_load_colored, false), root = slow_path(run_load_root, false);
    Label load = slow_path(run_load_any_field<true>, false), peek = slow_path(run_load_any_field<false>, false);
    Label observed = observe();

    std::span<std::byte> blob = allocate_code(lay_out(), nullptr);
    if (blob.empty()) return nullptr;
    copy_to(blob.data());
    add_to_perf_map(blob, "weft::jit::stubs");
    auto address = [&](Label label) { return blob.data() + linker_.offset_of(label); };
    deoptimize_on_return = address(on_return);
    static const Stubs kStubs = {address(call_vm),      address(unwind),       address(deoptimize), address(poll),
                                 address(budget_spent), address(new_instance), address(new_array),  address(enter),
                                 address(exit),         address(store),        address(load),       address(peek),
                                 address(colored),      address(root),         address(observed)};
    return &kStubs;
  }

 private:
  static constexpr uint32_t kSavedBytes = kReturnPosition * sizeof(Slot);
  static_assert(kRegisterCount == kReturnPosition && kRax == kCallResultPosition);

  Label begin_stub() {
    align_to(16);
    return here();
  }

  // The return address is `depth` bytes up. Leaves the Java stack's rsp in rbx, which C preserves.
  void enter_c(uint32_t depth) {
    mov(rbx, rsp);
    lea(rdi, ptr[rsp + depth]);
    mov(ptr[in_thread(offsetof(Thread, last_frame))], rdi);
    mov(rsp, ptr[in_thread(offsetof(Thread, c_stack_top))]);
    mov(rdi, gpr(kThreadRegister));
  }

  template <typename Function>
  void call_function(Function* function) {
    mov(rax, reinterpret_cast<uintptr_t>(function));
    call(rax);
  }

  void jump_if_thrown(Label target) {
    cmp(qword[in_thread(offsetof(Thread, pending_exception))], 0);
    jump_if(Flag::kNotEqual, target);
  }

  Memory saved(Location reg) const { return ptr[rsp + reg * sizeof(Slot)]; }

  void save_registers() {
    sub(rsp, kSavedBytes);
    for_each_register(kAllocatableRegisters & kGeneralRegisters, [&](Location reg) { mov(saved(reg), gpr(reg)); });
    for_each_register(kAllocatableRegisters & kFloatRegisters, [&](Location reg) { movsd(saved(reg), xmm(reg)); });
  }

  void restore_registers() {
    for_each_register(kAllocatableRegisters & kGeneralRegisters, [&](Location reg) { mov(gpr(reg), saved(reg)); });
    for_each_register(kAllocatableRegisters & kFloatRegisters, [&](Location reg) { movsd(xmm(reg), saved(reg)); });
    add(rsp, kSavedBytes);
  }

  template <typename Function>
  Label slow_path(Function* function, bool may_throw) {
    Label start = begin_stub();
    save_registers();
    enter_c(kSavedBytes);
    mov(rsi, scratch());
    movq(rdx, float_scratch());
    call_function(function);
    mov(rsp, rbx);
    mov(scratch(), rax);
    if (may_throw) jump_if_thrown(deoptimize_saved_);
    restore_registers();
    ret();
    return start;
  }

  // The handler keeps all other registers.
  Label observe() {
    constexpr Location kChanged[] = {kRsi, kRdi, kR11};
    Label start = begin_stub();
    for (Location reg : kChanged) push(gpr(reg));
    mov(rsi, scratch());
    mov(rdi, gpr(kThreadRegister));
    mov(scratch(), rsp);
    mov(rsp, ptr[in_thread(offsetof(Thread, c_stack_top))]);
    call(ptr[rsi + offsetof(ObservedSite, handler)]);
    mov(rsp, scratch());
    for (size_t i = std::size(kChanged); i-- > 0;) pop(gpr(kChanged[i]));
    ret();
    return start;
  }

  // The barrier can be on for most of a program's life, and saving all registers costs many times what this does.
  Label filtered_store(Label unfiltered) {
    std::optional<StoreFilter> filter = store_filter();
    if (!filter) return unfiltered;
    Label start = begin_stub(), marking = new_label(), needed = new_label(), needless = new_label();
    auto compare_region_of_rax = [&](uint8_t state) {
      shr(rax, filter->region_shift);
      cmp(byte[rcx + rax], state);
    };
    push(rax);
    push(rcx);
    mov(rcx, reinterpret_cast<uintptr_t>(filter->region_states));
    mov(rax, scratch());
    compare_region_of_rax(filter->young);
    jump_if(Flag::kEqual, needless);
    mov(rax, reinterpret_cast<uintptr_t>(filter->marking_phase));
    cmp(byte[rax], 0);
    jump_if(Flag::kNotEqual, marking);
    movq(rax, float_scratch());
    compare_region_of_rax(filter->awaiting_evacuation);
    jump_if(Flag::kEqual, needed);
    bind(needless);
    pop(rcx);
    pop(rax);
    ret();

    bind(marking);
    cmp(dword[scratch()], 0);
    jump_if(Flag::kEqual, needless);
    bind(needed);
    pop(rcx);
    pop(rax);
    jump(unfiltered);
    return start;
  }

  // As z::note_store(), where no marking wants what is overwritten.
  Label colored_store(Label unfiltered) {
    Label start = begin_stub(), reported = new_label(), done = new_label();
    auto require_color_at_rax = [&](uint8_t any_of) {
      shr(rax, z::colors->region_shift);
      test(byte[rax + to_slot(z::colors->good)], any_of);
      jump_if(Flag::kEqual, done);
    };
    push(rax);
    push(rcx);
    movzx(eax, byte[scratch()]);
    or_(eax, z::kReportsAnyStore);
    test(byte[absolute(&z::colors->reported)], al);
    jump_if(Flag::kNotEqual, reported);
    movq(rax, float_scratch());
    require_color_at_rax(z::kYoungColors);
    mov(rax, scratch());
    require_color_at_rax(z::kOldColors);

    constexpr int kSlotShift = 3;
    mov(rcx, scratch());
    shr(rcx, z::RememberedSet::kWordShift);
    shl(rcx, kSlotShift);
    add(rcx, ptr[absolute(&z::colors->remembered_words)]);
    shr(scratch(), kSlotShift);
    mov(rax, ptr[rcx]);
    bt(rax, scratch());
    jump_if(Flag::kBelow, done);
    xor_(eax, eax);
    bts(rax, scratch());
    lock();
    or_(ptr[rcx], rax);
    shr(scratch(), z::RememberedSet::kChunkShift - kSlotShift);
    add(scratch(), ptr[absolute(&z::colors->remembered_summary)]);
    mov(byte[scratch()], 1);
    bind(done);
    pop(rcx);
    pop(rax);
    ret();

    bind(reported);
    pop(rcx);
    pop(rax);
    jump(unfiltered);
    return start;
  }

  Label deoptimize_saved_{};
};

}  // namespace

const Stubs* stubs() {
  static const Stubs* const generated = StubGenerator().generate();
  return generated;
}

}  // namespace weft::jit
