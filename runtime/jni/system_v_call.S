// NativeResult weft_system_v_call(void* function, const NativeArguments* arguments); see native_call.cpp.

  .intel_syntax noprefix

  .set INTEGERS, 0
  .set FLOATS, 48
  .set STACK_COUNT, 112
  .set STACK, 120

  .text
  .globl weft_system_v_call
  .hidden weft_system_v_call
  .type weft_system_v_call, @function
  .p2align 4
weft_system_v_call:
  .cfi_startproc
  push rbp
  .cfi_def_cfa_offset 16
  .cfi_offset rbp, -16
  mov rbp, rsp
  .cfi_def_cfa_register rbp
  mov r11, rdi
  mov r10, rsi

  mov rcx, [r10 + STACK_COUNT]
  test rcx, rcx
  jz 2f
  test cl, 1
  jz 1f
  push rax  // Keeps rsp aligned to 16 at the call.
1:
  push qword ptr [r10 + 8 * rcx + STACK - 8]
  dec rcx
  jnz 1b
2:
  mov rdi, [r10 + INTEGERS]
  mov rsi, [r10 + INTEGERS + 8]
  mov rdx, [r10 + INTEGERS + 16]
  mov rcx, [r10 + INTEGERS + 24]
  mov r8, [r10 + INTEGERS + 32]
  mov r9, [r10 + INTEGERS + 40]
  movq xmm0, qword ptr [r10 + FLOATS]
  movq xmm1, qword ptr [r10 + FLOATS + 8]
  movq xmm2, qword ptr [r10 + FLOATS + 16]
  movq xmm3, qword ptr [r10 + FLOATS + 24]
  movq xmm4, qword ptr [r10 + FLOATS + 32]
  movq xmm5, qword ptr [r10 + FLOATS + 40]
  movq xmm6, qword ptr [r10 + FLOATS + 48]
  movq xmm7, qword ptr [r10 + FLOATS + 56]
  call r11
  movq rdx, xmm0

  leave
  .cfi_def_cfa rsp, 8
  ret
  .cfi_endproc
  .size weft_system_v_call, . - weft_system_v_call

  .section .note.GNU-stack, "", @progbits
