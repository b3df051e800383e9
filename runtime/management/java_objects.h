// Making the library's objects through JNI. Each gives null, and does nothing, once an exception is pending.
#pragma once

#include <jni.h>

#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/jni/entry.h"
#include "runtime/support/strings.h"

namespace weft::management {

inline jclass find_class(JNIEnv* env, const char* name) {
  return env->ExceptionCheck() ? nullptr : env->FindClass(name);
}

inline jstring make_string(JNIEnv* env, const char* text) {
  return env->ExceptionCheck() ? nullptr : env->NewStringUTF(text);
}

template <typename... Values>
jobject make_object(JNIEnv* env, const char* class_name, const char* descriptor, Values... values) {
  jclass klass = find_class(env, class_name);
  jmethodID constructor = klass ? env->GetMethodID(klass, "<init>", descriptor) : nullptr;
  return constructor ? env->NewObject(klass, constructor, values...) : nullptr;
}

// R is void or jobject.
template <typename R = void, typename... Values>
R call_method(JNIEnv* env, jobject receiver, const char* name, const char* descriptor, Values... values) {
  jmethodID method =
      env->ExceptionCheck() ? nullptr : env->GetMethodID(env->GetObjectClass(receiver), name, descriptor);
  if (!method) return R();
  if constexpr (std::is_void_v<R>)
    env->CallVoidMethod(receiver, method, values...);
  else
    return env->CallObjectMethod(receiver, method, values...);
}

// Modified UTF-8. Empty for null.
inline std::string read_string(JNIEnv* env, jobject string) {
  return string ? in_vm(env, [&](Thread&) { return to_utf8(from_jni(string)); }) : "";
}

inline void fill_array(JNIEnv* env, jobjectArray array, std::span<const jobject> elements) {
  for (size_t i = 0; i < elements.size() && !env->ExceptionCheck(); i++)
    env->SetObjectArrayElement(array, static_cast<jsize>(i), elements[i]);
}

inline jobjectArray make_object_array(JNIEnv* env, const char* class_name, std::span<const jobject> elements) {
  jclass klass = find_class(env, class_name);
  jobjectArray array = klass ? env->NewObjectArray(static_cast<jsize>(elements.size()), klass, nullptr) : nullptr;
  fill_array(env, array, elements);
  return env->ExceptionCheck() ? nullptr : array;
}

inline jintArray make_int_array(JNIEnv* env, std::span<const jint> elements) {
  auto length = static_cast<jsize>(elements.size());
  jintArray array = env->ExceptionCheck() ? nullptr : env->NewIntArray(length);
  if (array && length > 0) env->SetIntArrayRegion(array, 0, length, elements.data());
  return array;
}

inline std::vector<jlong> read_longs(JNIEnv* env, jlongArray array) {
  std::vector<jlong> values(static_cast<size_t>(env->GetArrayLength(array)));
  if (!values.empty()) env->GetLongArrayRegion(array, 0, static_cast<jsize>(values.size()), values.data());
  return values;
}

}  // namespace weft::management
