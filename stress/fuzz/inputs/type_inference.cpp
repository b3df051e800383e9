// As much of a VM as the JDK's libverify needs. A jclass is the address of a Class.
#include <dlfcn.h>

#include <cstdarg>
#include <cstdio>

#include "base/check.h"
#include "runtime/classfile/libverify_queries.h"
#include "runtime/jni/entry.h"
#include "stress/fuzz/inputs/fuzzed_class.h"

namespace weft {
namespace {

struct InferenceEnvironment : JNIEnv {
  FuzzedClass* subject;
};

jclass find_for_inference(JNIEnv* env, const char* name) {
  return reinterpret_cast<jclass>(static_cast<InferenceEnvironment*>(env)->subject->find(name));
}

constexpr JNINativeInterface_ kInferenceFunctions = {
    .FindClass = find_for_inference,
    .GetSuperclass =
        [](JNIEnv* env, jclass mirror) {
          const Class& klass = inspected_class(env, mirror);
          return reinterpret_cast<jclass>(klass.is_interface() ? nullptr : klass.super);
        },
    .IsAssignableFrom = [](JNIEnv* env, jclass from, jclass to) -> jboolean {
      const Class* klass = &inspected_class(env, from);
      while (klass && klass != &inspected_class(env, to)) klass = klass->super;
      return klass != nullptr;
    },
    .ExceptionOccurred = [](JNIEnv*) -> jthrowable { return nullptr; },
    .ExceptionClear = [](JNIEnv*) {},
    .NewGlobalRef = [](JNIEnv*, jobject object) { return object; },
    .DeleteGlobalRef = [](JNIEnv*, jobject) {},
    .DeleteLocalRef = [](JNIEnv*, jobject) {},
    .IsSameObject = [](JNIEnv*, jobject left, jobject right) -> jboolean { return left == right; },
    .NewLocalRef = [](JNIEnv*, jobject object) { return object; },
    .EnsureLocalCapacity = [](JNIEnv*, jint) { return JNI_OK; },
    .ExceptionCheck = [](JNIEnv*) -> jboolean { return JNI_FALSE; },
};

}  // namespace

Class& inspected_class(JNIEnv*, jclass mirror) { return *reinterpret_cast<Class*>(mirror); }

const Symbol* inspected_symbol(JNIEnv*, const Class& klass, uint16_t index) { return klass.pool->symbol_at(index); }

JVM_EXPORT jclass JVM_FindClassFromClass(JNIEnv* env, const char* name, jboolean, jclass) {
  return find_for_inference(env, name);
}

JVM_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format, va_list values) {
  if (static_cast<intptr_t>(size) <= 0) return -1;
  int length = std::vsnprintf(buffer, size, format, values);
  return static_cast<size_t>(length) < size ? length : -1;
}

JVM_EXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list values;
  va_start(values, format);
  int length = jio_vsnprintf(buffer, size, format, values);
  va_end(values);
  return length;
}

bool passes_type_inference(FuzzedClass& subject) {
  static void* const library = dlopen(WEFT_LIBVERIFY, RTLD_NOW);
  if (!library) fatal(dlerror());
  static auto* const verify = reinterpret_cast<LibverifyEntry*>(dlsym(library, kLibverifyEntryName));
  InferenceEnvironment env{{&kInferenceFunctions}, &subject};
  Class* klass = subject.parsed();
  std::string message(klass->name->length + 1024, '\0');
  return verify(&env, reinterpret_cast<jclass>(klass), message.data(), static_cast<jint>(message.size()),
                klass->major_version) == kAccepted;
}

}  // namespace weft
