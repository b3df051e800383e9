// Method.invoke and Constructor.newInstance, for the cases that the library does not run on method handles.
#include <vector>

#include "runtime/interpreter/calls.h"
#include "runtime/jni/entry.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/known.h"
#include "runtime/reflection/conversion.h"
#include "runtime/reflection/instantiation.h"
#include "runtime/reflection/members.h"
#include "runtime/support/allocation.h"

namespace weft {
namespace {

constinit KnownMethod wrap_target_exception("java/lang/reflect/InvocationTargetException", "<init>",
                                            "(Ljava/lang/Throwable;)V");

Thrown throw_invocation_target(Thread& self) {
  Rooted target(self, take_exception(self));
  Method* constructor = TRY(wrap_target_exception.get(self));
  Rooted wrapper(self, TRY(new_instance(self, *constructor->holder)));
  TRY(call(self, *constructor, wrapper.get(), target.get()));
  return throw_object(self, wrapper.get());
}

// `receiver` is null for a static method.
Result<Slot> invoke_reflected(Thread& self, Ref executable, Ref receiver, Ref arguments) {
  Method& method = *method_of_reflected(executable);
  Ref types = parameter_types_of_reflected(executable);
  int32_t count = arguments ? array_length(arguments) : 0;
  if (count != array_length(types))
    return throw_new(self, kIllegalArgumentException, "wrong number of arguments: {} expected: {}", count,
                     array_length(types));

  std::vector<Slot> slots;
  if (receiver) slots.push_back(to_slot(receiver));
  for (int32_t i = 0; i < count; ++i) {
    const Class& type = *class_of_mirror(load_element<Ref>(types, i));
    slots.push_back(TRY(convert_argument(self, load_element<Ref>(arguments, i), type)));
    if (type.is_primitive() && slots_of(type.element_type) == 2) slots.push_back(0);
  }
  Result<Slot> result = receiver ? call_virtual_with_slots(self, method, slots) : call_with_slots(self, method, slots);
  if (!result.ok()) return throw_invocation_target(self);
  return result;
}

}  // namespace

JVM_EXPORT jobject JVM_InvokeMethod(JNIEnv* env, jobject reflected, jobject object, jobjectArray arguments) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    Method& method = *method_of_reflected(from_jni(reflected));
    TRY(initialize_class(self, *method.holder));
    Ref receiver = nullptr;
    if (!method.is_static()) {
      receiver = from_jni(object);
      if (!receiver) return throw_new(self, kNullPointerException);
      if (!receiver->klass()->is_subtype_of(method.holder)) {
        return throw_new(self, kIllegalArgumentException, "object of type {} is not an instance of {}",
                         receiver->klass()->external_name(), method.holder->external_name());
      }
    }
    Slot result = TRY(invoke_reflected(self, from_jni(reflected), receiver, from_jni(arguments)));
    return box(self, {method.result_type, result});
  });
}

JVM_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv* env, jobject constructor, jobjectArray arguments) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    Rooted object(self, TRY(instantiate(self, *method_of_reflected(from_jni(constructor))->holder)));
    TRY(invoke_reflected(self, from_jni(constructor), object.get(), from_jni(arguments)));
    return object.get();
  });
}

}  // namespace weft
