// Calls whose target the library works out. Each of these is a safepoint.
#pragma once

#include <string_view>

#include "base/function_ref.h"
#include "objects/class.h"
#include "threads/handles.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Links one invokedynamic instruction. A LinkageError is not thrown but returned, as a call without an invoker, since
// the instruction must fail the same way ever after (JVMS 6.5). That holds a summary; `failure` gets the error itself.
Result<const LinkedCall*> link_dynamic_call(Thread& self, ConstantPool& pool, uint32_t index, Rooted& failure);
// Records in `pool` how the entry for the signature-polymorphic `declared` is called.
Result<> link_polymorphic_call(Thread& self, ConstantPool& pool, uint32_t index, Method& declared);
// The primitive that `declared` stands for when called with `descriptor`, or null if it is not invokeBasic or linkTo*.
Result<Method*> method_handle_primitive(Thread& self, Method& declared, std::string_view descriptor);
// Those that have been made. No safepoint.
void for_each_method_handle_primitive(FunctionRef<void(Method&)> visit);

}  // namespace weft
