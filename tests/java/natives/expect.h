// Expectations for test programs that see the VM only through JNI.
#pragma once

#include <jni.h>

#include <atomic>
#include <cstdio>
#include <string>

inline std::atomic<int> failed_expectations = 0;

inline void expect(bool holds, const char* condition, const char* file, int line) {
  if (holds) return;
  std::fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
  ++failed_expectations;
}
#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)

// Clears the pending exception, and says whether it was of the named class.
inline bool threw(JNIEnv* env, const char* class_name) {
  jthrowable exception = env->ExceptionOccurred();
  env->ExceptionClear();
  return exception && env->IsSameObject(env->GetObjectClass(exception), env->FindClass(class_name));
}

inline std::string text_of(JNIEnv* env, jobject string) {
  const char* characters = env->GetStringUTFChars(static_cast<jstring>(string), nullptr);
  std::string text = characters;
  env->ReleaseStringUTFChars(static_cast<jstring>(string), characters);
  return text;
}

inline void collect_garbage(JNIEnv* env) {
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
}
