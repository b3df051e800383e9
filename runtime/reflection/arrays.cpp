// java.lang.reflect.Array. libjava's type codes are the values of BasicType.
#include <vector>

#include "gc/access.h"
#include "runtime/jni/values.h"
#include "runtime/loading/class_loading.h"
#include "runtime/natives/builtins.h"
#include "runtime/reflection/conversion.h"
#include "runtime/support/allocation.h"

namespace weft {
namespace {

constexpr size_t kMaxArrayDimensions = 255;

Result<int32_t> reflected_array_length(Thread& self, Ref array) {
  if (!array) return throw_new(self, kNullPointerException);
  if (!array->klass()->is_array()) return throw_message(self, kIllegalArgumentException, "Argument is not an array");
  return array_length(array);
}

Result<size_t> reflected_element_offset(Thread& self, Ref array, int32_t index, bool primitive_only) {
  int32_t length = TRY(reflected_array_length(self, array));
  const Class& klass = *array->klass();
  if (primitive_only && klass.shape != Shape::kPrimitiveArray)
    return throw_message(self, kIllegalArgumentException, "Argument is not an array of primitive type");
  if (index < 0 || index >= length) return throw_new(self, kArrayIndexOutOfBoundsException);
  return klass.instance_size + (static_cast<size_t>(index) << klass.element_shift);
}

Result<TypedValue> load_reflected_element(Thread& self, Ref array, int32_t index, bool primitive_only) {
  size_t offset = TRY(reflected_element_offset(self, array, index, primitive_only));
  BasicType type = array->klass()->element_type;
  return TypedValue{type, load_value(array, offset, type)};
}

// The caller keeps `component_mirror` alive.
Result<Class*> reflected_array_class(Thread& self, Ref component_mirror, std::span<const int32_t> lengths) {
  if (!component_mirror) return throw_new(self, kNullPointerException);
  for (int32_t length : lengths) {
    if (length < 0) return throw_new(self, kNegativeArraySizeException, "{}", length);
  }
  Class* klass = class_of_mirror(component_mirror);
  bool is_void = klass->is_primitive() && klass->element_type == BasicType::kVoid;
  if (is_void || klass->name->view().find_first_not_of('[') + lengths.size() > kMaxArrayDimensions)
    return throw_new(self, kIllegalArgumentException);
  for (size_t i = 0; i < lengths.size(); ++i) klass = TRY(array_class_of(self, *klass));
  return klass;
}

Result<Ref> new_reflected_array(Thread& self, Ref component_mirror, int32_t length) {
  return new_array(self, *TRY(reflected_array_class(self, component_mirror, {&length, 1})), length);
}

const BuiltinClass kArrayBuiltins("java/lang/reflect/Array",
                                  {
                                      builtin<reflected_array_length>("getLength", "(Ljava/lang/Object;)I"),
                                      builtin<new_reflected_array>("newArray",
                                                                   "(Ljava/lang/Class;I)Ljava/lang/Object;"),
                                  });

}  // namespace

JVM_EXPORT jint JVM_GetArrayLength(JNIEnv* env, jobject array) {
  return in_vm(env, [&](Thread& self) { return reflected_array_length(self, from_jni(array)); });
}

JVM_EXPORT jobject JVM_GetArrayElement(JNIEnv* env, jobject array, jint index) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    return box(self, TRY(load_reflected_element(self, from_jni(array), index, false)));
  });
}

JVM_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv* env, jobject array, jint index, jint wanted) {
  return std::bit_cast<jvalue>(in_vm(env, [&](Thread& self) -> Result<Slot> {
    TypedValue element = TRY(load_reflected_element(self, from_jni(array), index, true));
    return widen_argument(self, element, static_cast<BasicType>(wanted));
  }));
}

JVM_EXPORT void JVM_SetArrayElement(JNIEnv* env, jobject handle, jint index, jobject element) {
  in_vm(env, [&](Thread& self) -> Result<> {
    Ref array = from_jni(handle);
    Ref value = from_jni(element);
    size_t offset = TRY(reflected_element_offset(self, array, index, false));
    const Class& klass = *array->klass();
    if (klass.shape == Shape::kReferenceArray && value && !value->klass()->is_subtype_of(klass.component))
      return throw_message(self, kIllegalArgumentException, "array element type mismatch");
    store_value(array, offset, klass.element_type, TRY(convert_argument(self, value, *klass.component)));
    return {};
  });
}

JVM_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv* env, jobject handle, jint index, jvalue value,
                                             unsigned char type_code) {
  in_vm(env, [&](Thread& self) -> Result<> {
    Ref array = from_jni(handle);
    size_t offset = TRY(reflected_element_offset(self, array, index, true));
    BasicType given = static_cast<BasicType>(type_code), wanted = array->klass()->element_type;
    store_value(array, offset, wanted, TRY(widen_argument(self, {given, slot_from_jvalue(value, given)}, wanted)));
    return {};
  });
}

JVM_EXPORT jobject JVM_NewArray(JNIEnv* env, jclass component, jint length) {
  return in_vm(env, [&](Thread& self) { return new_reflected_array(self, from_jni(component), length); });
}

JVM_EXPORT jobject JVM_NewMultiArray(JNIEnv* env, jclass component, jintArray dimensions) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    size_t count = TRY(reflected_array_length(self, from_jni(dimensions)));
    if (count == 0 || count > kMaxArrayDimensions) return throw_new(self, kIllegalArgumentException);
    std::vector<int32_t> lengths(count);
    read_primitives(from_jni(dimensions), element_offset<int32_t>(0), lengths.data(), count * sizeof(int32_t));
    return new_multi_array(self, *TRY(reflected_array_class(self, from_jni(component), lengths)), lengths);
  });
}

}  // namespace weft
