#include "base/flags.h"
#include "runtime/classfile/null_message.h"
#include "runtime/jni/entry.h"
#include "runtime/management/options.h"
#include "runtime/natives/builtins.h"
#include "runtime/support/backtrace.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

// A throwable with no room for its trace is thrown without one.
Ref fill_in_stack_trace(Thread& self, Ref throwable) {
  if (!flags.StackTraceInThrowable) return throwable;
  Rooted kept(self, throwable);
  if (!fill_in_backtrace(self, throwable).ok()) self.pending_exception = nullptr;
  return kept.get();
}

const BuiltinClass kThrowableBuiltins("java/lang/Throwable",
                                      {builtin<fill_in_stack_trace>("fillInStackTrace", "(I)Ljava/lang/Throwable;")});

}  // namespace

JVM_EXPORT void JVM_FillInStackTrace(JNIEnv* env, jobject throwable) {
  in_vm(env, [&](Thread& self) { fill_in_stack_trace(self, from_jni(throwable)); });
}

JVM_EXPORT void JVM_InitStackTraceElementArray(JNIEnv* env, jobjectArray elements, jobject backtrace, jint /*depth*/) {
  in_vm(env, [&](Thread& self) -> Result<> {
    if (!backtrace) return {};
    return expand_backtrace(self, from_jni(backtrace), from_jni(elements));
  });
}

JVM_EXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv* env, jthrowable throwable) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    std::optional<Activation> origin = origin_of(from_jni(throwable));
    if (!flags_in_effect().ShowCodeDetailsInExceptionMessages || !origin) return nullptr;
    std::optional<std::string> message = describe_null_pointer(*origin->method, origin->bci);
    return message ? new_string(self, *message) : nullptr;
  });
}

}  // namespace weft
