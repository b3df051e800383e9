// The JVM_* functions that describe the process and the machine.

#include <cstdarg>
#include <cstdio>
#include <span>

#include "base/clock.h"
#include "base/flags.h"
#include "base/machine.h"
#include "base/mutex.h"
#include "runtime/jni/entry.h"
#include "runtime/jni/libraries.h"
#include "runtime/launch/arguments.h"

namespace weft {
namespace {

// Options are bytes in the platform's encoding, which only libjava knows.
jobjectArray new_platform_strings(JNIEnv* env, std::span<const std::string> texts) {
  auto* decode = find_library_function<jstring(JNIEnv*, const char*)>(java_library(), "JNU_NewStringPlatform");
  jclass element = env->FindClass("java/lang/String");
  jobjectArray array = element ? env->NewObjectArray(static_cast<jsize>(texts.size()), element, nullptr) : nullptr;
  if (!array) return nullptr;
  for (jsize index = 0; const std::string& text : texts) {
    jstring string = decode(env, text.c_str());
    if (!string) return nullptr;
    env->SetObjectArrayElement(array, index++, string);
    env->DeleteLocalRef(string);
  }
  return array;
}

}  // namespace

// Keys and values in turn.
JVM_EXPORT jobjectArray JVM_GetProperties(JNIEnv* env) {
  std::vector<std::string> texts;
  for (const auto& [key, value] : arguments().properties) texts.insert(texts.end(), {key, value});
  return new_platform_strings(env, texts);
}

JVM_EXPORT jobjectArray JVM_GetVmArguments(JNIEnv* env) { return new_platform_strings(env, arguments().vm_options); }

// Where the JDK's tools look for a VM's files, whatever java.io.tmpdir says.
JVM_EXPORT jlong JVM_CurrentTimeMillis(JNIEnv*, jclass) { return epoch_nanos() / kNanosPerMilli; }
JVM_EXPORT jlong JVM_NanoTime(JNIEnv*, jclass) { return monotonic_nanos(); }

// Nanoseconds since `offset_seconds` after the epoch, or -1 if that is 2^32 seconds or more away.
JVM_EXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv*, jclass, jlong offset_seconds) {
  constexpr int64_t kReach = int64_t{1} << 32;
  const int64_t now = epoch_nanos(), seconds = now / kNanosPerSecond;
  if (offset_seconds <= seconds - kReach || offset_seconds >= seconds + kReach) return -1;
  return now - offset_seconds * kNanosPerSecond;
}

JVM_EXPORT jint JVM_ActiveProcessorCount() { return available_processors(); }
JVM_EXPORT jboolean JVM_IsUseContainerSupport() { return flags.UseContainerSupport; }
JVM_EXPORT jboolean JVM_IsContainerized() { return is_containerized(); }
JVM_EXPORT jboolean JVM_IsPreviewEnabled() { return arguments().enable_preview; }
JVM_EXPORT jboolean JVM_IsStaticallyLinked() { return JNI_FALSE; }
JVM_EXPORT jboolean JVM_IsForeignLinkerSupported() { return JNI_TRUE; }

// A Linux path needs no cleaning.
JVM_EXPORT char* JVM_NativePath(char* path) { return path; }

// libzip's locks. It takes them in native code, where the thread is in a safe region, and never twice.
JVM_EXPORT Mutex* JVM_RawMonitorCreate() { return new Mutex; }
JVM_EXPORT void JVM_RawMonitorDestroy(Mutex* monitor) { delete monitor; }
JVM_EXPORT jint JVM_RawMonitorEnter(Mutex* monitor) NO_THREAD_SAFETY_ANALYSIS {
  monitor->lock();
  return 0;
}
JVM_EXPORT void JVM_RawMonitorExit(Mutex* monitor) NO_THREAD_SAFETY_ANALYSIS { monitor->unlock(); }

// Unlike vsnprintf, returns -1 when the text does not fit.
JVM_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format, va_list values) {
  if (static_cast<ptrdiff_t>(size) <= 0) return -1;
  const int length = std::vsnprintf(buffer, size, format, values);
  return length >= 0 && static_cast<size_t>(length) < size ? length : -1;
}

JVM_EXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = jio_vsnprintf(buffer, size, format, values);
  va_end(values);
  return length;
}

JVM_EXPORT int jio_vfprintf(FILE* stream, const char* format, va_list values) {
  return std::vfprintf(stream, format, values);
}

}  // namespace weft
