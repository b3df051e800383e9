#include "runtime/interpreter/transitions.h"

#include "objects/site_encoding.h"

namespace weft::interpreter {

extern "C" [[gnu::visibility("hidden")]] const char weft_enter_interpreter[], weft_return_to_interpreter[],
    weft_return_to_native[], weft_enter_through_barrier[], weft_return_to_continuation[];

namespace {

// Before any other static constructor, and so before any method exists.
[[gnu::constructor(101)]] void publish_transitions() {
  frame_transitions = {weft_enter_interpreter, weft_return_to_interpreter, weft_return_to_native,
                       weft_enter_through_barrier, weft_return_to_continuation};
}

}  // namespace

// One function, so that all labels share the operands. Handlers are entered with the address of .Lc_frame where their
// return address would be: they never return, but a native unwinder then finds its way to the C++ caller.
[[gnu::naked]] Slot weft_call_java(Thread* /*self*/, Method* /*method*/, Slot* /*free_stack*/) {
  asm(R"(
    .macro weft_label name
      .p2align 4
      .globl \name
      .hidden \name
      \name:
    .endm
    .macro weft_arguments direction
      .set .Lslot, 0
      .irp register, rdi, rsi, rdx, rcx, r8, r9, r10, r11
        .ifc \direction, load
          mov %c[arguments] + .Lslot(%%r15), %%\register
        .else
          mov %%\register, %c[arguments] + .Lslot(%%r15)
        .endif
        .set .Lslot, .Lslot + 8
      .endr
    .endm
    .macro weft_switch_to_c_stack
      mov %c[c_stack_top](%%r15), %%rsp
      lea .Lc_frame(%%rip), %%rax
      push %%rax
      xor %%ebp, %%ebp
    .endm

    .irp register, rbp, rbx, r12, r13, r14, r15
      push %%\register
      .cfi_adjust_cfa_offset 8
      .cfi_rel_offset %%\register, 0
    .endr
    mov %%rdi, %%r15
    pushq %c[c_stack_top](%%r15)
    .cfi_adjust_cfa_offset 8
    mov %%rsp, %c[c_stack_top](%%r15)
  .Lc_frame:
    mov %%rsi, %%rax
    mov %%rdx, %%rsp
    .cfi_undefined %%rip
    pushq %c[last_frame](%%r15)
    weft_arguments load
    call *%c[entry](%%rax)
  .globl weft_return_to_native
  .hidden weft_return_to_native
  weft_return_to_native:
    popq %c[last_frame](%%r15)
    mov %c[c_stack_top](%%r15), %%rsp
    popq %c[c_stack_top](%%r15)
    .irp register, r15, r14, r13, r12, rbx, rbp
      pop %%\register
    .endr
    ret

  .macro weft_run_handler handler
    mov %%rax, %%r12
    mov %%rsp, %%r13
    weft_switch_to_c_stack
    jmp \handler
  .endm
  .macro weft_method_entry name, handler
    weft_label \name
    weft_arguments store
    weft_run_handler \handler
  .endm
  weft_method_entry weft_enter_interpreter, weft_interpret_call
  weft_method_entry weft_enter_through_barrier, weft_pass_entry_barrier

  .macro weft_call_and_return name, return_label, handler
    weft_label \name
    mov %%r13, %%rsp
    mov %%rdi, %%rax
    weft_arguments load
    call *%%r12
  .globl \return_label
  .hidden \return_label
  \return_label:
    weft_run_handler \handler
  .endm
  weft_call_and_return weft_call_machine, weft_return_to_interpreter, weft_resume_caller
  weft_call_and_return weft_call_continuation, weft_return_to_continuation, weft_continuation_returned

  weft_method_entry weft_enter_special, weft_mount_continuation
  weft_label weft_do_yield
    weft_run_handler weft_yield_continuation
  weft_label weft_return_frozen
    weft_run_handler weft_go_on_frozen

  weft_label weft_resume_machine
    mov %%r13, %%rsp
    mov %%r12, %%rax
    pop %%rcx
    jmp *%%rcx

  weft_label weft_resume_slow_path
    mov %%r13, %%rsp
    .set .Lslot, 0
    .irp register, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
      .if .Lslot != 4 * 8 && .Lslot != 15 * 8
        mov .Lslot(%%rsp), %%\register
      .endif
      .set .Lslot, .Lslot + 8
    .endr
    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
      movsd .Lslot + 8 * \number(%%rsp), %%xmm\number
    .endr
    add $%c[saved_bytes], %%rsp
    ret

  weft_label weft_jump_machine
    mov %%r13, %%rsp
    mov %%rdi, %%rax
    weft_arguments load
    jmp *%%r12

  weft_label weft_return_machine
    mov %%r13, %%rsp
    mov %%r12, %%rax
    ret

  weft_label weft_restart
    mov %%rdi, %%r12
    mov %%rsi, %%r13
    mov %%rdx, %%r14
    mov %%rcx, %%r15
    mov %%r8, %%rdi
    weft_switch_to_c_stack
    jmp *%%r9
  )"
      :
      : [arguments] "i"(offsetof(Thread, arguments)), [c_stack_top] "i"(offsetof(Thread, c_stack_top)),
        [last_frame] "i"(offsetof(Thread, last_frame)), [entry] "i"(offsetof(Method, entry)),
        [saved_bytes] "i"(kReturnPosition * sizeof(Slot)));
}

}  // namespace weft::interpreter
