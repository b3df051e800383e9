// Resolution of symbolic references (JVMS 5.4.3), with access checks and loader constraints. Functions that take the
// thread are safepoints. None of them initialises a class.
#pragma once

#include <string>

#include "objects/class.h"
#include "threads/result.h"
#include "threads/thread.h"

namespace weft {

// Entries of a constant pool. They record their outcome there.
Result<Class*> resolve_class(Thread& self, ConstantPool& pool, uint32_t index);
Result<Field*> resolve_field(Thread& self, ConstantPool& pool, uint32_t index);
// For a signature-polymorphic name this returns the declared varargs method and records nothing.
Result<Method*> resolve_method(Thread& self, ConstantPool& pool, uint32_t index);
// Records the pending exception as the entry's outcome if it is a LinkageError and the entry has none yet.
// A safepoint.
void record_resolution_failure(Thread& self, ConstantPool& pool, uint32_t index);

// The same for the compiler: null unless the entry resolves without loading, running Java code or throwing.
Class* try_resolve_class(Thread& self, ConstantPool& pool, uint32_t index);
Field* try_resolve_field(Thread& self, ConstantPool& pool, uint32_t index);
Method* try_resolve_method(Thread& self, ConstantPool& pool, uint32_t index);

// By name, for method handles and JNI. A null `accessor` skips access checks and loader constraints. Method lookup
// follows the rules for a class or for an interface, whichever `referenced` is.
Result<Field*> resolve_field_in(Thread& self, Class& referenced, const Symbol* name, const Symbol* descriptor,
                                Class* accessor);
Result<Method*> resolve_method_in(Thread& self, Class& referenced, const Symbol* name, const Symbol* descriptor,
                                  Class* accessor);

// Only the search of JVMS 5.4.3.2 to 5.4.3.4, for any name and descriptor. Null if it finds nothing. No safepoint.
Field* lookup_field(Class& referenced, const Symbol* name, const Symbol* descriptor);
Method* lookup_method(Class& referenced, const Symbol* name, const Symbol* descriptor);

// JVMS 2.9.3.
bool is_signature_polymorphic(const Method& method);
// What invokespecial in `caller` runs (JVMS 6.5), or null if there is none. No safepoint.
Method* select_special(const Class& caller, Class& referenced, Method& resolved);
// Explains why Class::select or select_special gave null, or why the selected method is abstract.
Thrown throw_selection_error(Thread& self, Class& receiver, Method& resolved);
// Throws IllegalAccessError unless `accessor` may name `target` (JVMS 5.4.4).
Result<> check_class_access(Thread& self, Class& accessor, Class& target);
// A class with no valid host is its own. Throws only a VirtualMachineError.
Result<Class*> nest_host_of(Thread& self, Class& klass);

// "int java.lang.String.indexOf(int, int)", for error messages.
std::string describe_method(const Method& method);

}  // namespace weft
