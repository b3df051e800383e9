#include "runtime/natives/unsafe_faults.h"

#include "base/units.h"
#include "runtime/interpreter/interpreter.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

// The builtins that touch raw memory hold no lock, root or allocation, so their C++ frames can be dropped.
[[noreturn]] void throw_from_unsafe_builtin(Thread& self) {
  static_cast<void>(throw_message(self, kInternalError, "a fault occurred in an unsafe memory access operation"));
  unwind_to(self, self.last_frame);
}

bool is_in_unsafe_builtin(const Thread& self, const Slot* stack_pointer) {
  bool in_compiled_code = stack_pointer >= self.stack_end && stack_pointer < self.stack_base;
  if (in_compiled_code || !self.is_running() || !self.last_frame.is_interpreted()) return false;
  const Method& method = *self.last_frame.interpreted()->method;
  return method.kind == MethodKind::kBuiltin && method.holder->name->view() == "jdk/internal/misc/Unsafe";
}

}  // namespace

bool redirect_unsafe_fault(ucontext_t& context) {
  greg_t* registers = context.uc_mcontext.gregs;
  Thread* self = Thread::current();
  if (!self || !is_in_unsafe_builtin(*self, reinterpret_cast<Slot*>(registers[REG_RSP]))) return false;
  registers[REG_RSP] = align_down(registers[REG_RSP], 16) - 8;  // As after a call.
  registers[REG_RDI] = reinterpret_cast<greg_t>(self);
  registers[REG_RIP] = reinterpret_cast<greg_t>(&throw_from_unsafe_builtin);
  return true;
}

}  // namespace weft
