#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "base/log.h"
#include "runtime/interpreter/calls.h"
#include "runtime/jni/functions.h"
#include "runtime/loading/known.h"
#include "runtime/reflection/instantiation.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constinit KnownMethod print_stack_trace("java/lang/Throwable", "printStackTrace", "()V");
constinit KnownField<Ref, AccessMode::kVolatile> described_thread_name("java/lang/Thread", "name");

jint throw_jni_object(JNIEnv* env, jthrowable handle) {
  return in_vm(env, [&](Thread& self) {
    Ref exception = from_jni(handle);
    if (!exception) return JNI_ERR;
    self.pending_exception = exception;
    return JNI_OK;
  });
}

Result<Ref> construct_throwable(Thread& self, Class& klass, const char* message) {
  std::string_view descriptor = message ? "(Ljava/lang/String;)V" : "()V";
  Method* constructor = klass.find_method(intern("<init>"), intern(descriptor));
  if (!constructor) {
    return throw_new(self, kNoSuchMethodError, "{}: method 'void <init>({})' not found", klass.external_name(),
                     message ? "java.lang.String" : "");
  }
  Rooted exception(self, TRY(instantiate(self, klass)));
  if (message) {
    Ref text = TRY(new_string(self, std::string_view(message)));
    TRY(call(self, *constructor, exception.get(), text));
  } else {
    TRY(call(self, *constructor, exception.get()));
  }
  return exception.get();
}

// Succeeds even when what it throws is the failure to construct the exception.
jint throw_jni_new(JNIEnv* env, jclass mirror, const char* message) {
  return in_jni(env, [&](Thread& self) {
    Result<Ref> exception = construct_throwable(self, *class_from_jni(mirror), message);
    if (exception.ok()) self.pending_exception = exception.value();
    return JNI_OK;
  });
}

jthrowable exception_occurred(JNIEnv* env) {
  return in_vm(env, [](Thread& self) { return self.pending_exception; });
}

jboolean exception_check(JNIEnv* env) {
  return in_vm(env, [](Thread& self) { return self.pending_exception != nullptr; });
}

void exception_clear(JNIEnv* env) {
  in_vm(env, [](Thread& self) { self.pending_exception = nullptr; });
}

Result<> print_exception(Thread& self, const Rooted& exception) {
  std::fputs("Exception ", stderr);
  if (Ref name = self.current_object ? described_thread_name.get(self.current_object) : nullptr)
    std::fprintf(stderr, "in thread \"%s\" ", to_utf8(name).c_str());
  Method* print = TRY(print_stack_trace.get(self));
  return call_virtual(self, *print, exception.get());
}

void exception_describe(JNIEnv* env) {
  in_vm(env, [](Thread& self) {
    Rooted exception(self, take_exception(self));
    if (exception.get() && !print_exception(self, exception).ok()) self.pending_exception = nullptr;
  });
}

void report_fatal_error(JNIEnv*, const char* message) {
  write_fully(STDOUT_FILENO, fmt::format("FATAL ERROR in native method: {}\n", message ? message : ""));
  std::abort();  // The crash handler adds the thread and its frames.
}

}  // namespace

void add_exception_functions(JNINativeInterface_& table) {
  table.Throw = throw_jni_object;
  table.ThrowNew = throw_jni_new;
  table.ExceptionOccurred = exception_occurred;
  table.ExceptionCheck = exception_check;
  table.ExceptionClear = exception_clear;
  table.ExceptionDescribe = exception_describe;
  table.FatalError = report_fatal_error;
}

}  // namespace weft
