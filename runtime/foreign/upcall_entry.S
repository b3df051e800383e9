// Where every upcall's trampoline jumps, with its Upcall in r10; see upcalls.cpp.

  .intel_syntax noprefix

  .set INTEGERS, 0
  .set VECTORS, 48
  .set CALLERS_MXCSR, 112
  .set CALLERS_CONTROLS, 116
  .set FRAME_BYTES, 128
  .set MXCSR_CONTROLS, 0xffc0
  .set MXCSR_DEFAULT, 0x1f80

  .text
  .globl weft_upcall_entry
  .hidden weft_upcall_entry
  .type weft_upcall_entry, @function
  .p2align 4
weft_upcall_entry:
  .cfi_startproc
  push rbp
  .cfi_def_cfa_offset 16
  .cfi_offset rbp, -16
  mov rbp, rsp
  .cfi_def_cfa_register rbp
  sub rsp, FRAME_BYTES
  stmxcsr [rsp + CALLERS_MXCSR]
  .set .Lposition, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9
    mov [rsp + INTEGERS + 8 * .Lposition], \register
    .set .Lposition, .Lposition + 1
  .endr
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
    movq qword ptr [rsp + VECTORS + 8 * \number], xmm\number
  .endr

  // Java rounds to nearest and keeps subnormals, whatever C has chosen. Loading the register is slow.
  mov eax, [rsp + CALLERS_MXCSR]
  and eax, MXCSR_CONTROLS
  mov [rsp + CALLERS_CONTROLS], eax
  cmp eax, MXCSR_DEFAULT
  je 1f
  ldmxcsr [rip + default_mxcsr]
1:
  mov rdi, r10
  mov rsi, rsp
  lea rdx, [rbp + 16]
  call weft_run_upcall
  cmp dword ptr [rsp + CALLERS_CONTROLS], MXCSR_DEFAULT
  je 2f
  ldmxcsr [rsp + CALLERS_MXCSR]
2:
  mov rax, [rsp + INTEGERS]
  mov rdx, [rsp + INTEGERS + 8]
  movq xmm0, qword ptr [rsp + VECTORS]
  movq xmm1, qword ptr [rsp + VECTORS + 8]
  leave
  .cfi_def_cfa rsp, 8
  ret
  .cfi_endproc
  .size weft_upcall_entry, . - weft_upcall_entry

  .section .rodata
  .p2align 2
default_mxcsr:
  .long MXCSR_DEFAULT

  .section .note.GNU-stack, "", @progbits
