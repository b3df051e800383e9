// Who is calling.
#include "objects/loader_data.h"
#include "runtime/jni/entry.h"
#include "runtime/loading/known.h"
#include "runtime/natives/builtins.h"
#include "runtime/support/exceptions.h"
#include "threads/stack_walk.h"

namespace weft {
namespace {

constinit KnownClass method_accessor_class("jdk/internal/reflect/MethodAccessorImpl");
constinit KnownClass reflect_method_class("java/lang/reflect/Method");
constinit KnownClass platform_class_loader("jdk/internal/loader/ClassLoaders$PlatformClassLoader");

// The machinery of Method.invoke and of method handles calls on behalf of others.
bool only_passes_calls_on(const Method& method) {
  if (method.is_lambda_form) return true;
  if (method.holder->loader_data->loader()) return false;
  if (method.holder == reflect_method_class.if_loaded()) return method.name->view() == "invoke";
  const Class* accessor = method_accessor_class.if_loaded();
  return accessor && method.holder->is_subtype_of(accessor);
}

// Frame 0 is Reflection.getCallerClass, and frame 1 the method that wants to know. Null if native code called that.
Result<Ref> caller_mirror(Thread& self) {
  int depth = 0;
  bool is_allowed = true;
  Ref caller = nullptr;
  walk_activations(self, [&](Method& method, uint32_t) {
    if (depth == 1) is_allowed = method.is_caller_sensitive;
    if (depth++ > 1 && !only_passes_calls_on(method)) caller = method.holder->mirror();
    return !caller;
  });
  if (!is_allowed) return throw_message(self, kInternalError, "CallerSensitive annotation expected at frame 1");
  return caller;
}

const BuiltinClass kCallerBuiltins("jdk/internal/reflect/Reflection",
                                   {builtin<caller_mirror>("getCallerClass", "()Ljava/lang/Class;")});

}  // namespace

JVM_EXPORT jclass JVM_GetCallerClass(JNIEnv* env) { return in_vm(env, caller_mirror); }

JVM_EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv* env) {
  return in_vm(env, [](Thread& self) {
    Ref found = nullptr;
    walk_activations(self, [&](Method& method, uint32_t) {
      Ref loader = method.holder->loader_data->loader();
      if (!platform_class_loader.is_instance(loader)) found = loader;
      return !found;
    });
    return found;
  });
}

}  // namespace weft
