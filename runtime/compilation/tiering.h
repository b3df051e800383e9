// Where the interpreter and the loader tell the compiler what is happening.
#pragma once

#include "gc/heap.h"
#include "objects/class.h"
#include "threads/thread.h"

namespace weft {

// First values of Method::calls_left and Method::loops_left.
int32_t initial_call_count();
int32_t initial_loop_count();

// A counter of the method in the newest frame has run out; these reset it. Safepoints that do not throw.
void on_hot_method(Thread& self, Method& method);
// `bci` is the target of a backward branch, with an empty operand stack. Returns null, or code to run in place of the
// frame. That is entered like a method, before any safepoint: its argument slots are the frame's locals and then
// InterpretedFrame::locked.
const void* on_hot_loop(Thread& self, Method& method, uint32_t bci);

// The same for a loop in the quick code of the newest frame, which may have been set to deoptimise on return.
void on_hot_compiled_loop(Thread& self);

// The method's entry was found to be FrameTransitions::enter_through_barrier. Returns where the call goes on, before
// any safepoint.
const void* pass_entry_barrier(Method& method);

// An exception is passing through a frame of `method`. No safepoint.
void on_exception(Method& method);

// A class has been entered in the hierarchy (has_subclass, implementor, is_overridden) and is about to be published,
// or a CallSite has a new target. On return no thread runs code that assumed otherwise. Safepoints.
void on_class_added(Thread& self, Class& klass);
void on_call_site_changed(Thread& self, Ref call_site);

RootSource& compiled_code_roots();

}  // namespace weft
