// The parts of the JNI function table. A jmethodID is a Method*, and a jfieldID a Field*.
#pragma once

#include "runtime/jni/entry.h"
#include "runtime/support/exceptions.h"

// APPLY(name in the table's members, JNI type, BasicType).
#define WEFT_JNI_PRIMITIVES(APPLY)              \
  APPLY(Boolean, jboolean, BasicType::kBoolean) \
  APPLY(Byte, jbyte, BasicType::kByte)          \
  APPLY(Char, jchar, BasicType::kChar)          \
  APPLY(Short, jshort, BasicType::kShort)       \
  APPLY(Int, jint, BasicType::kInt)             \
  APPLY(Long, jlong, BasicType::kLong)          \
  APPLY(Float, jfloat, BasicType::kFloat)       \
  APPLY(Double, jdouble, BasicType::kDouble)

namespace weft {

void add_array_functions(JNINativeInterface_& table);
void add_call_functions(JNINativeInterface_& table);
void add_class_functions(JNINativeInterface_& table);
void add_exception_functions(JNINativeInterface_& table);
void add_member_functions(JNINativeInterface_& table);
void add_object_functions(JNINativeInterface_& table);
void add_reference_functions(JNINativeInterface_& table);
void add_string_functions(JNINativeInterface_& table);

inline Method& method_from_jni(jmethodID id) { return *reinterpret_cast<Method*>(id); }
inline Field& field_from_jni(jfieldID id) { return *reinterpret_cast<Field*>(id); }

// Holds the pending exception back, and makes it pending again unless another has been thrown meanwhile.
class ScopedExceptionDeferral {
 public:
  explicit ScopedExceptionDeferral(Thread& self) : self_(self), deferred_(self, take_exception(self)) {}
  ~ScopedExceptionDeferral() {
    if (!self_.pending_exception) self_.pending_exception = deferred_.get();
  }

 private:
  Thread& self_;
  Rooted deferred_;
};

// in_vm for a function that may run Java code, if only to throw. Native code calls these with an exception pending,
// both where the specification allows it and where it does not.
template <typename Body>
auto in_jni(JNIEnv* env, Body&& body) {
  return in_vm(env, [&](Thread& self) {
    ScopedExceptionDeferral deferral(self);
    return body(self);
  });
}

}  // namespace weft
