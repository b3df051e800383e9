// The JVM_* functions of features that Weft lacks. The JDK's libraries bind to them when they load, so each must
// exist. They take the JNIEnv and ignore their other arguments.

#include "base/check.h"
#include "runtime/jni/entry.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

jobject throw_unsupported_function(JNIEnv* env, std::string_view feature, const char* function = __builtin_FUNCTION()) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    return throw_new(self, kUnsupportedOperationException, "{}: Weft has no {}", function, feature);
  });
}

jobject throw_no_archive(JNIEnv* env, const char* function = __builtin_FUNCTION()) {
  return throw_unsupported_function(env, "archives of application classes", function);
}

}  // namespace

JVM_EXPORT void JVM_DumpClassListToFile(JNIEnv* env) { throw_no_archive(env); }
JVM_EXPORT void JVM_DumpDynamicArchive(JNIEnv* env) { throw_no_archive(env); }
JVM_EXPORT void JVM_LogLambdaFormInvoker(JNIEnv* env) { throw_no_archive(env); }
JVM_EXPORT jobject JVM_LookupLambdaProxyClassFromArchive(JNIEnv* env) { return throw_no_archive(env); }
JVM_EXPORT void JVM_RegisterLambdaProxyClassForArchiving(JNIEnv* env) { throw_no_archive(env); }

// Only libinstrument calls this, for an agent that a tool loads.
JVM_EXPORT jboolean JVM_PrintWarningAtDynamicAgentLoad() {
  fatal("JVM_PrintWarningAtDynamicAgentLoad: Weft has no JVMTI");
}

}  // namespace weft
