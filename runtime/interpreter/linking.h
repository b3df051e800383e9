// Links the instruction at which `frame` has been saved: resolves it, makes the checks that JVMS 6.5 calls linking
// exceptions, initialises a class if it must, and quickens the instruction if all that need not be done again.
// Functions that take the thread are safepoints.
#pragma once

#include "objects/class.h"
#include "objects/frame.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

Result<Field*> link_field_access(Thread& self, InterpretedFrame& frame);
// Null if the instruction is to be dispatched again; otherwise the method to call, this once, without selection.
Result<Method*> link_call(Thread& self, InterpretedFrame& frame);
Result<Ref> link_and_instantiate(Thread& self, InterpretedFrame& frame);
// The first length is at `lengths`, and the others lie below it.
Result<Ref> link_and_make_multi_array(Thread& self, InterpretedFrame& frame, const Slot* lengths);
// Says why the linked call has no method for `receiver`.
Thrown throw_call_error(Thread& self, InterpretedFrame& frame, Ref receiver);

// The class that a resolved member reference names.
inline Class& referenced_class(const ConstantPool& pool, uint32_t index) {
  return *pool.resolved_at<Class>(pool.first_at(index));
}

}  // namespace weft
