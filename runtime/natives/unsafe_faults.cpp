#include "runtime/natives/unsafe_faults.h"

#include <Zydis/Decoder.h>

#include "base/units.h"
#include "jit/routines/routines.h"
#include "objects/code_cache.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

Thrown throw_unsafe_fault(Thread& self) {
  return throw_message(self, kInternalError, "a fault occurred in an unsafe memory access operation");
}

// The builtins that touch raw memory hold no lock, root or allocation, so their C++ frames can be dropped.
[[noreturn]] void throw_from_unsafe_builtin(Thread& self) {
  static_cast<void>(throw_unsafe_fault(self));
  unwind_to(self, self.last_frame);
}

bool is_in_unsafe_builtin(const Thread& self) {
  if (!self.last_frame.is_interpreted()) return false;
  const Method& method = *self.last_frame.interpreted()->method;
  return method.kind == MethodKind::kBuiltin && method.holder->name->view() == "jdk/internal/misc/Unsafe";
}

bool skip_faulting_instruction(greg_t* registers) {
  constexpr greg_t kZeroFlag = 1 << 6;
  ZydisDecoder decoder;
  ZydisDecodedInstruction instruction;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, nullptr, reinterpret_cast<const void*>(registers[REG_RIP]),
                                                ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction)))
    return false;
  registers[REG_RIP] += instruction.length;
  // It seems to succeed, or its caller would try for ever.
  if (instruction.mnemonic == ZYDIS_MNEMONIC_CMPXCHG) registers[REG_EFL] |= kZeroFlag;
  return true;
}

}  // namespace

bool recover_from_unsafe_fault(ucontext_t& context) {
  greg_t* registers = context.uc_mcontext.gregs;
  Thread* self = Thread::current();
  if (!self || !self->is_running()) return false;
  if (find_code_owner(reinterpret_cast<const void*>(registers[REG_RIP]))) {
    has_deferred_fault = true;
    return skip_faulting_instruction(registers);
  }
  bool is_in_routine = jit::routine_expects_faults();
  if (!is_in_routine && !is_in_unsafe_builtin(*self)) return false;
  registers[REG_RSP] = align_down(registers[REG_RSP], 16) - 8;  // As after a call.
  registers[REG_RDI] = reinterpret_cast<greg_t>(self);
  registers[REG_RIP] = is_in_routine ? reinterpret_cast<greg_t>(&jit::decline_after_fault)
                                     : reinterpret_cast<greg_t>(&throw_from_unsafe_builtin);
  return true;
}

Thrown throw_deferred_fault(Thread& self) {
  has_deferred_fault = false;
  return throw_unsafe_fault(self);
}

}  // namespace weft
