#include <cstdlib>

#include "gc/access.h"
#include "gc/heap.h"
#include "runtime/jni/functions.h"
#include "runtime/loading/class_loading.h"
#include "runtime/support/allocation.h"

namespace weft {
namespace {

jsize jni_array_length(JNIEnv* env, jarray array) {
  return in_vm(env, [&](Thread&) { return array_length(from_jni(array)); });
}

jobjectArray new_jni_object_array(JNIEnv* env, jsize length, jclass element_class, jobject initial) {
  return in_jni(env, [&](Thread& self) -> Result<Ref> {
    Class& element = *class_from_jni(element_class);
    TRY(initialize_class(self, element));
    Ref array = TRY(new_object_array(self, element, length));
    if (Ref value = from_jni(initial)) {
      if (!value->klass()->is_subtype_of(&element)) return throw_array_store(self, *value->klass());
      for (jsize i = 0; i < length; ++i) store_element<Ref>(array, i, value);
    }
    return array;
  });
}

Result<> check_jni_index(Thread& self, Ref array, jsize index) {
  if (index < 0 || index >= array_length(array)) return throw_index_out_of_bounds(self, index, array_length(array));
  return {};
}

jobject get_jni_element(JNIEnv* env, jobjectArray array, jsize index) {
  return in_jni(env, [&](Thread& self) -> Result<Ref> {
    TRY(check_jni_index(self, from_jni(array), index));
    return load_element<Ref>(from_jni(array), index);
  });
}

void set_jni_element(JNIEnv* env, jobjectArray handle, jsize index, jobject element) {
  in_jni(env, [&](Thread& self) -> Result<> {
    Ref array = from_jni(handle);
    Ref value = from_jni(element);
    TRY(check_jni_index(self, array, index));
    if (value && !value->klass()->is_subtype_of(array->klass()->component))
      return throw_array_store(self, *value->klass());
    store_element<Ref>(array, index, value);
    return {};
  });
}

Result<> check_jni_region(Thread& self, Ref array, jsize start, jsize count) {
  if (count < 0) return throw_new(self, kArrayIndexOutOfBoundsException, "Length {} is negative", count);
  if (start < 0 || start > array_length(array) - count) {
    return throw_new(self, kArrayIndexOutOfBoundsException, "Array region {}..{} out of bounds for length {}", start,
                     int64_t{start} + count, array_length(array));
  }
  return {};
}

template <typename T, typename Array, BasicType kType>
struct PrimitiveArrays {
  static Array create(JNIEnv* env, jsize length) {
    return in_jni(env, [&](Thread& self) { return new_primitive_array(self, kType, length); });
  }

  static void get_region(JNIEnv* env, Array array, jsize start, jsize count, T* buffer) {
    in_jni(env, [&](Thread& self) -> Result<> {
      TRY(check_jni_region(self, from_jni(array), start, count));
      if (count > 0) read_primitives(from_jni(array), element_offset<T>(start), buffer, count * sizeof(T));
      return {};
    });
  }

  static void set_region(JNIEnv* env, Array array, jsize start, jsize count, const T* buffer) {
    in_jni(env, [&](Thread& self) -> Result<> {
      TRY(check_jni_region(self, from_jni(array), start, count));
      if (count > 0) write_primitives(from_jni(array), element_offset<T>(start), buffer, count * sizeof(T));
      return {};
    });
  }

  // Always a copy: native code may keep it for long, and a pin holds a whole region in place.
  static T* get_elements(JNIEnv* env, Array array, jboolean* is_copy) {
    jsize length = jni_array_length(env, array);
    T* elements = static_cast<T*>(std::malloc(length * sizeof(T) + 1));  // Null only on failure.
    if (!elements) return nullptr;
    get_region(env, array, 0, length, elements);
    if (is_copy) *is_copy = JNI_TRUE;
    return elements;
  }

  static void release_elements(JNIEnv* env, Array array, T* elements, jint mode) {
    if (mode != JNI_ABORT) set_region(env, array, 0, jni_array_length(env, array), elements);
    if (mode != JNI_COMMIT) std::free(elements);
  }
};

void* get_critical_elements(JNIEnv* env, jarray handle, jboolean* is_copy) {
  if (is_copy) *is_copy = JNI_FALSE;
  return in_vm(env, [&](Thread&) {
    Ref array = from_jni(handle);
    the_heap->pin(array);
    return address_in<void>(array, array->klass()->instance_size);
  });
}

// The mode is about copies, so it means nothing here.
void release_critical_elements(JNIEnv* env, jarray array, void*, jint) {
  in_vm(env, [&](Thread&) { the_heap->unpin(from_jni(array)); });
}

}  // namespace

void add_array_functions(JNINativeInterface_& table) {
  table.GetArrayLength = jni_array_length;
  table.NewObjectArray = new_jni_object_array;
  table.GetObjectArrayElement = get_jni_element;
  table.SetObjectArrayElement = set_jni_element;
  table.GetPrimitiveArrayCritical = get_critical_elements;
  table.ReleasePrimitiveArrayCritical = release_critical_elements;
#define WEFT_ADD_ARRAYS(Name, Type, basic_type)                    \
  {                                                                \
    using Arrays = PrimitiveArrays<Type, Type##Array, basic_type>; \
    table.New##Name##Array = Arrays::create;                       \
    table.Get##Name##ArrayRegion = Arrays::get_region;             \
    table.Set##Name##ArrayRegion = Arrays::set_region;             \
    table.Get##Name##ArrayElements = Arrays::get_elements;         \
    table.Release##Name##ArrayElements = Arrays::release_elements; \
  }
  WEFT_JNI_PRIMITIVES(WEFT_ADD_ARRAYS)
#undef WEFT_ADD_ARRAYS
}

}  // namespace weft
