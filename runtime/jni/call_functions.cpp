// Call<Type>Method, its nonvirtual and static forms, and NewObject, each with three ways to pass arguments.
#include <cstdarg>

#include "objects/descriptor.h"
#include "runtime/interpreter/calls.h"
#include "runtime/jni/functions.h"
#include "runtime/jni/values.h"
#include "runtime/reflection/instantiation.h"

namespace weft {
namespace {

enum class JniCall { kVirtual, kNonvirtual, kStatic, kConstruct };

// Yields a call's arguments in turn, from an array or from a list that C has promoted.
class JniArguments {
 public:
  explicit JniArguments(const jvalue* array) : array_(array) {}
  explicit JniArguments(va_list* list) : list_(list) {}

  Slot next(BasicType type) {
    if (!list_) return slot_from_jvalue(*array_++, type);
    switch (type) {
      case BasicType::kReference: return to_slot(from_jni(va_arg(*list_, jobject)));
      case BasicType::kLong: return to_slot(va_arg(*list_, jlong));
      case BasicType::kFloat: return to_slot(static_cast<float>(va_arg(*list_, double)));
      case BasicType::kDouble: return to_slot(va_arg(*list_, double));
      default: return normalize_primitive(to_slot(va_arg(*list_, int)), type);
    }
  }

 private:
  const jvalue* array_ = nullptr;
  va_list* list_ = nullptr;
};

Result<Slot> call_from_native(Thread& self, JniCall kind, Ref receiver, Method& method, JniArguments arguments) {
  Slot slots[kMaxArgumentSlots];
  size_t count = 0;
  if (!method.is_static()) {
    if (!receiver) return throw_new(self, kNullPointerException);
    slots[count++] = to_slot(receiver);
  }
  for_each_parameter(method.descriptor->view(), [&](std::string_view parameter) {
    BasicType type = basic_type_of(parameter[0]);
    slots[count++] = arguments.next(type);
    if (slots_of(type) == 2) slots[count++] = 0;
  });
  if (kind == JniCall::kVirtual && !method.is_static()) return call_virtual_with_slots(self, method, {slots, count});
  return call_with_slots(self, method, {slots, count});
}

// `target` is the receiver, or else the class.
Result<Slot> perform_jni_call(Thread& self, JniCall kind, jobject target, Method& method, JniArguments arguments) {
  ScopedExceptionDeferral deferral(self);
  if (kind != JniCall::kConstruct) return call_from_native(self, kind, from_jni(target), method, arguments);
  Rooted object(self, TRY(instantiate(self, *class_from_jni(target))));
  TRY(call_from_native(self, kind, object.get(), method, arguments));
  return to_slot(object.get());
}

// The nonvirtual forms take a class after the receiver, which `Unused` stands for.
template <typename T, JniCall kKind, typename Target, typename... Unused>
struct JniCalls {
  static T perform(JNIEnv* env, Target target, jmethodID method, JniArguments arguments) {
    return in_vm(env, [&](Thread& self) {
      Result<Slot> result = perform_jni_call(self, kKind, target, method_from_jni(method), arguments);
      // Libraries call CallObjectMethod for any method whose result they ignore.
      bool is_no_object = std::is_same_v<T, jobject> && kKind != JniCall::kConstruct &&
                          method_from_jni(method).result_type != BasicType::kReference;
      return native_from_slot<T>(self, result.ok() && !is_no_object ? result.value() : 0);
    });
  }

  struct EndOfList {
    ~EndOfList() { va_end(list); }
    va_list list;
  };

  static T with_array(JNIEnv* env, Target target, Unused..., jmethodID method, const jvalue* array) {
    return perform(env, target, method, JniArguments(array));
  }
  static T with_list(JNIEnv* env, Target target, Unused..., jmethodID method, va_list list) {
    EndOfList copy;
    va_copy(copy.list, list);
    return perform(env, target, method, JniArguments(&copy.list));
  }
  static T variadic(JNIEnv* env, Target target, Unused..., jmethodID method, ...) {
    EndOfList rest;
    va_start(rest.list, method);
    return perform(env, target, method, JniArguments(&rest.list));
  }
};

}  // namespace

void add_call_functions(JNINativeInterface_& table) {
#define WEFT_ADD_FORMS(member, ...)                   \
  table.member = JniCalls<__VA_ARGS__>::variadic;     \
  table.member##V = JniCalls<__VA_ARGS__>::with_list; \
  table.member##A = JniCalls<__VA_ARGS__>::with_array;
#define WEFT_ADD_CALLS(Name, Type, ...)                                                     \
  WEFT_ADD_FORMS(Call##Name##Method, Type, JniCall::kVirtual, jobject)                      \
  WEFT_ADD_FORMS(CallNonvirtual##Name##Method, Type, JniCall::kNonvirtual, jobject, jclass) \
  WEFT_ADD_FORMS(CallStatic##Name##Method, Type, JniCall::kStatic, jclass)
  WEFT_JNI_PRIMITIVES(WEFT_ADD_CALLS)
  WEFT_ADD_CALLS(Object, jobject)
  WEFT_ADD_CALLS(Void, void)
  WEFT_ADD_FORMS(NewObject, jobject, JniCall::kConstruct, jclass)
#undef WEFT_ADD_CALLS
#undef WEFT_ADD_FORMS
}

}  // namespace weft
