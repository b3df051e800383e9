// The JDK's libverify reads a class through JVM_* functions. They need no more of the VM than the two functions here,
// so a fuzzer can stand in for it.
#pragma once

#include <jni.h>

#include "objects/class.h"

namespace weft {

enum LibverifyVerdict : jboolean { kRejected, kAccepted, kOutOfNativeMemory, kBadFormat };
using LibverifyEntry = jboolean(JNIEnv*, jclass, char* message, jint capacity, jint major_version);
inline constexpr const char* kLibverifyEntryName = "VerifyClassForMajorVersion";

Class& inspected_class(JNIEnv* env, jclass mirror);
const Symbol* inspected_symbol(JNIEnv* env, const Class& klass, uint16_t index);

}  // namespace weft
