// java.lang.invoke's names for methods and fields, as the VM sees them.
#pragma once

#include "objects/class.h"
#include "runtime/classfile/handle_kind.h"
#include "runtime/loading/known.h"
#include "threads/result.h"

namespace weft {

inline constexpr std::string_view kMethodHandleNatives = "java/lang/invoke/MethodHandleNatives";

// The way from a method handle to the method that it runs.
inline constinit KnownField<Ref> method_handle_form("java/lang/invoke/MethodHandle", "form");
inline constinit KnownField<Ref> lambda_form_entry("java/lang/invoke/LambdaForm", "vmentry");
inline constinit KnownField<Ref> member_name_method("java/lang/invoke/MemberName", "method");
inline constinit KnownField<Method*> resolved_name_target("java/lang/invoke/ResolvedMethodName", "vmtarget");

// A ResolvedMethodName, which keeps the method's class loaded. A safepoint.
Result<Ref> resolved_method_name(Thread& self, Method& method);

inline Method* target_of_resolved_name(Ref resolved_name) { return resolved_name_target.get(resolved_name); }
inline Method* target_of_member_name(Ref member) { return target_of_resolved_name(member_name_method.get(member)); }
inline Method* target_of_method_handle(Ref handle) {
  return target_of_member_name(lambda_form_entry.get(method_handle_form.get(handle)));
}

}  // namespace weft
