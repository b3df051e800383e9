// Loadable constants (JVMS 5.1, 5.4.3.5 and 5.4.3.6). Each of these is a safepoint.
#pragma once

#include <string_view>

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// As ldc pushes it.
Result<Slot> load_constant(Thread& self, ConstantPool& pool, uint32_t index);
// A primitive comes boxed.
Result<Ref> load_constant_object(Thread& self, ConstantPool& pool, uint32_t index);

// The MethodType of a method descriptor, or the Class of a field descriptor, in the code of `context`.
Result<Ref> resolve_descriptor(Thread& self, Class& context, std::string_view descriptor);

// Calls one of MethodHandleNatives' linkers for a Dynamic or InvokeDynamic entry, with the caller, the bootstrap
// method, the name, the type, the static arguments and then `*last`, if given.
Result<Ref> call_bootstrap_linker(Thread& self, Method& linker, ConstantPool& pool, uint32_t index, const Ref* last);

}  // namespace weft
