// The machine code between the C stack, where the interpreter runs, and the Java stack, where compiled code does.
// See objects/frame.h for the convention. Calls and returns stay paired, so the processor predicts returns.
#pragma once

#include "runtime/interpreter/dispatch.h"

namespace weft::interpreter {
extern "C" {

// From C++. The arguments are in Thread::arguments; `free_stack` is just above the unused part of the Java stack.
Slot weft_call_java(Thread* self, Method* method, Slot* free_stack);

// From a handler. These put rsp at `sp` and pass Thread::arguments, with the method in `frame`.
HANDLER(weft_call_machine);  // Calls `pc`, and comes back in weft_resume_caller.
HANDLER(weft_jump_machine);  // Jumps to `pc`.
// Returns the value in `pc` to the address at `sp`.
HANDLER(weft_return_machine);

// Drops the C stack and runs `handler`.
[[noreturn]] void weft_restart(const uint8_t* pc, Slot* sp, Slot* locals, Thread* self, InterpretedFrame* frame,
                               Handler handler);

// Into the interpreter. Machine code has called the method in `pc`, with its return address at `sp`.
HANDLER(weft_interpret_call);
HANDLER(weft_pass_entry_barrier);
// Machine code has returned the value in `pc`, and `sp` is at the InterpreterLink.
HANDLER(weft_resume_caller);

// For runtime/continuations/mounting.cpp, which has the handlers that these lead to.
HANDLER(weft_call_continuation);  // As weft_call_machine, but comes back in weft_continuation_returned.
HANDLER(weft_resume_machine);     // As weft_return_machine, to a frame that has not made the newest call.
HANDLER(weft_resume_slow_path);   // Restores the registers saved at `sp`, and returns to the address above them.
// The entries of two methods, and a return address.
[[gnu::visibility("hidden")]] extern const char weft_enter_special, weft_do_yield, weft_return_frozen;
HANDLER(weft_mount_continuation);
HANDLER(weft_yield_continuation);
HANDLER(weft_go_on_frozen);
HANDLER(weft_continuation_returned);
}
}  // namespace weft::interpreter
