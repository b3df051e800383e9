// Machine code that stands as a method's entry and calls a C function: a hot JNI method's, or the foreign linker's.
//
// A stub lays its arguments out as an interpreted frame without bytecode, just as the interpreter would for a native
// method. So stack walks, the collectors and exceptions need to know nothing of it. It then runs on the C stack:
//
//   begin(self, scope)                  checks, and enters the safe region
//   the function
//   return end(self, scope, result)     leaves the safe region
//
// Either of the two throws by unwind_to().
#pragma once

#include <span>
#include <vector>

#include "runtime/interpreter/stack_overflow.h"
#include "runtime/jni/system_v.h"
#include "runtime/natives/unsafe_faults.h"
#include "runtime/observation/observer.h"
#include "runtime/support/exceptions.h"

namespace weft {

struct CallStubPlan {
  const Method* frame_method = nullptr;  // Null for whichever is called.
  uint32_t argument_slots = 0;
  std::vector<NativeArgument> arguments;
  // At most one, unless an argument is a result buffer.
  std::vector<NativePlace> results;
  size_t scope_bytes = 0;
  // May be null. Returns the function, unless an argument names that.
  void* (*begin)(Thread& self, void* scope) = nullptr;
  Slot (*end)(Thread& self, void* scope, uint64_t result) = nullptr;
  bool ends_only_to_poll = false;  // The thread has stayed Running.
};

// For free_code(). Empty if the code cache is full. No safepoint.
std::span<std::byte> generate_call_stub(const CallStubPlan& plan);

// What comes before any call of C for `frame`, which is the newest. A safepoint.
[[gnu::always_inline]] inline Result<> prepare_native_call(Thread& self, InterpretedFrame& frame) {
  // The margin makes a recursion through C overflow here, where Java can catch it, and not in the call back.
  constexpr size_t kMargin = size_t{16} * 1024;
  if (static_cast<const std::byte*>(__builtin_frame_address(0)) < self.c_stack_limit + kMargin) [[unlikely]]
    return throw_stack_overflow(self);
  if (frame.stack() < self.stack_limit) [[unlikely]]
    TRY(claim_reserved_stack(self, frame.stack()));
  TRY(check_deferred_fault(self));
  if (self.observer) [[unlikely]]
    self.observer->before_native_call(self);
  return {};
}

}  // namespace weft
