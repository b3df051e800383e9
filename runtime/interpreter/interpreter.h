// What the loader and the compiler need of the interpreter.
#pragma once

#include "objects/class.h"
#include "objects/frame.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Before any method exists: makes the entry of interpreted methods a jump in `page`, so that its address is the same in
// every run. False if the page cannot be made executable.
[[nodiscard]] bool enter_interpreter_through(std::byte* page);
// Sets the entry and the counters of a new method.
void prepare_method(Method& method);
// Makes Method::quick_code if it is missing. No safepoint. False if metaspace is exhausted.
[[nodiscard]] bool ensure_quick_code(Method& method);
// The invokedynamic at `bci`, or null if it has not been linked.
const LinkedCall* linked_dynamic_call(const Method& method, uint32_t bci);
// The handler in `method` for the pending exception thrown at `bci`, or -1. A safepoint. Failing to resolve a catch
// type replaces the pending exception.
int32_t find_handler(Thread& self, Method& method, uint32_t bci);

// Both leave C++ for good, dropping the C stack below Thread::c_stack_top without running destructors.

// Continues in frames that deoptimisation has built; `frame` is the newest.
enum class Resume {
  kExecute,  // The instruction at pc, with stack_depth operands.
  kAfter,    // The one after the invoke at pc, with stack_depth operands, which include its result.
  kThrow,    // The pending exception, as if thrown at pc.
};
[[noreturn]] void resume_interpreter(Thread& self, InterpretedFrame* frame, Resume how);
// Throws the pending exception at the frame that `link` names, as if its callee had.
[[noreturn]] void unwind_to(Thread& self, FrameLink link);

}  // namespace weft
