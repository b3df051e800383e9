// There are no continuations, so the library gives each virtual thread a native thread of its own. It then never uses
// Continuation or VirtualThread, whose natives these are, but libjava imports them all the same.
#include "runtime/jni/entry.h"
#include "runtime/support/exceptions.h"

namespace weft {
namespace {

void refuse_continuations(JNIEnv* env, const char* function = __builtin_FUNCTION()) {
  in_vm(env, [&](Thread& self) -> Result<> {
    return throw_new(self, kUnsupportedOperationException, "{}: VM does not support continuations", function);
  });
}

}  // namespace

JVM_EXPORT jboolean JVM_IsContinuationsSupported() { return JNI_FALSE; }

JVM_EXPORT void JVM_RegisterContinuationMethods(JNIEnv* env, jclass) { refuse_continuations(env); }
JVM_EXPORT void JVM_VirtualThreadStart(JNIEnv* env, jobject) { refuse_continuations(env); }
JVM_EXPORT void JVM_VirtualThreadEnd(JNIEnv* env, jobject) { refuse_continuations(env); }
JVM_EXPORT void JVM_VirtualThreadMount(JNIEnv* env, jobject, jboolean) { refuse_continuations(env); }
JVM_EXPORT void JVM_VirtualThreadUnmount(JNIEnv* env, jobject, jboolean) { refuse_continuations(env); }
JVM_EXPORT void JVM_VirtualThreadDisableSuspend(JNIEnv* env, jclass, jboolean) { refuse_continuations(env); }
JVM_EXPORT void JVM_VirtualThreadPinnedEvent(JNIEnv* env, jclass, jstring) { refuse_continuations(env); }

JVM_EXPORT jobject JVM_TakeVirtualThreadListToUnblock(JNIEnv* env, jclass) {
  refuse_continuations(env);
  return nullptr;
}

}  // namespace weft
