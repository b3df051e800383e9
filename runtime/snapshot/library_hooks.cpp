// The natives of jdk.internal.misc.CDS. What an archive holds is in place before the library asks for it.
#include "runtime/jni/entry.h"
#include "runtime/snapshot/kept_classes.h"

namespace weft {

// Lambdas are saved as linked call sites, so the library is never told of an archive of their classes.
JVM_EXPORT jint JVM_GetCDSConfigStatus() {
  constexpr jint kDumpsMethodHandles = 1 << 1, kDumpsStaticArchive = 1 << 2;
  return flags.DumpSharedSpaces ? kDumpsMethodHandles | kDumpsStaticArchive : 0;
}

// Zero has the library take the salt of its immutable collections from the clock.
JVM_EXPORT jlong JVM_GetRandomSeedForDumping() { return flags.DumpSharedSpaces ? 0x5eed'5eed'5eed : 0; }

JVM_EXPORT void JVM_InitializeFromArchive(JNIEnv*, jclass) {}
JVM_EXPORT void JVM_DefineArchivedModules(JNIEnv*, jobject, jobject) {}

// A handle that is saved must still initialise its class, unless that is kept.
JVM_EXPORT jboolean JVM_NeedsClassInitBarrierForCDS(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread&) { return snapshot::needs_initialization_barrier(*class_from_jni(mirror)); });
}

}  // namespace weft
