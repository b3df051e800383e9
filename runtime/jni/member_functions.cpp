// Method and field identifiers, field access, and the registration of native methods.
#include "gc/access.h"
#include "runtime/agents/transformers.h"
#include "runtime/jni/functions.h"
#include "runtime/jni/values.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/resolution.h"
#include "runtime/reflection/members.h"

namespace weft {
namespace {

Method* find_jni_method(Class& klass, const char* name, const char* descriptor) {
  TemporarySymbol name_symbol(name), descriptor_symbol(descriptor);
  // Constructors are not inherited.
  if (name[0] == '<' || klass.is_primitive()) return klass.find_method(name_symbol.get(), descriptor_symbol.get());
  return lookup_method(klass, name_symbol.get(), descriptor_symbol.get());
}

template <bool kStatic>
jmethodID method_id(JNIEnv* env, jclass mirror, const char* name, const char* descriptor) {
  return in_jni(env, [&](Thread& self) -> Result<jmethodID> {
    Class& klass = *class_from_jni(mirror);
    TRY(initialize_class(self, klass));
    if (!name) name = "<init>";
    Method* method = find_jni_method(klass, name, descriptor);
    if (method && method->is_static() == kStatic) return reinterpret_cast<jmethodID>(method);
    return throw_new(self, kNoSuchMethodError, "{}L{};.{}{}", kStatic ? "static " : "", klass.name->view(), name,
                     descriptor);
  });
}

template <bool kStatic>
jfieldID field_id(JNIEnv* env, jclass mirror, const char* name, const char* descriptor) {
  return in_jni(env, [&](Thread& self) -> Result<jfieldID> {
    Class& klass = *class_from_jni(mirror);
    TRY(initialize_class(self, klass));
    TemporarySymbol name_symbol(name), descriptor_symbol(descriptor);
    // A field of the other kind does not hide the one that is wanted.
    for (Class* start = &klass; start; start = start->super) {
      Field* field = lookup_field(*start, name_symbol.get(), descriptor_symbol.get());
      if (!field) break;
      if (field->is_static() == kStatic) return reinterpret_cast<jfieldID>(field);
    }
    if (kStatic) return throw_message(self, kNoSuchFieldError, name);
    return throw_new(self, kNoSuchFieldError, "{}.{} {}", klass.external_name(), name, descriptor);
  });
}

template <typename Id, auto kMemberOf>
Id id_of_reflected(JNIEnv* env, jobject reflected) {
  return in_jni(env, [&](Thread& self) -> Result<Id> {
    auto* member = kMemberOf(from_jni(reflected));
    TRY(initialize_class(self, *member->holder));
    return reinterpret_cast<Id>(member);
  });
}

jobject method_to_reflected(JNIEnv* env, jclass, jmethodID id, jboolean) {
  return in_jni(env, [&](Thread& self) { return reflect_method(self, method_from_jni(id)); });
}

jobject field_to_reflected(JNIEnv* env, jclass, jfieldID id, jboolean) {
  return in_jni(env, [&](Thread& self) { return reflect_field(self, field_from_jni(id)); });
}

Ref field_base(const Field& field, jobject object) {
  return field.is_static() ? field.holder->mirror() : from_jni(object);
}

template <typename T, typename Target>
T get_jni_field(JNIEnv* env, Target target, jfieldID id) {
  return in_vm(env, [&](Thread& self) {
    const Field& field = field_from_jni(id);
    Ref base = field_base(field, target);
    Slot value = is_referent(base, field.offset) ? to_slot(load_referent(base, true))
                                                 : load_value(base, field.offset, field.type, field.is_volatile());
    return native_from_slot<T>(self, value);
  });
}

template <typename T, typename Target>
void set_jni_field(JNIEnv* env, Target target, jfieldID id, T value) {
  in_vm(env, [&](Thread&) {
    const Field& field = field_from_jni(id);
    Slot slot = slot_from_native(to_slot(value), field.type);
    store_value(field_base(field, target), field.offset, field.type, slot, field.is_volatile());
  });
}

Result<> register_native(Thread& self, Class& klass, const JNINativeMethod& entry) {
  Method* method = find_jni_method(klass, entry.name, entry.signature);
  if (!method) {
    return throw_new(self, kNoSuchMethodError, "Method '{}.{}{}' name or signature does not match",
                     klass.external_name(), entry.name, entry.signature);
  }
  if (Method* wrapped = method->is_native() ? nullptr : native_wrapped_by(*method)) method = wrapped;
  if (!method->is_native())
    return throw_new(self, kNoSuchMethodError, "Method '{}' is not declared as native", describe_method(*method));
  // Pairs with the acquire in native_function_of. A builtin never looks at its function.
  method->native_function.store_release(entry.fnPtr);
  return {};
}

jint register_natives(JNIEnv* env, jclass mirror, const JNINativeMethod* entries, jint count) {
  return in_jni(env, [&](Thread& self) {
    Class& klass = *class_from_jni(mirror);
    for (jint i = 0; i < count; ++i) {
      if (!register_native(self, klass, entries[i]).ok()) return JNI_ERR;
    }
    return JNI_OK;
  });
}

jint unregister_natives(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread&) {
    // Relaxed: null publishes nothing.
    for (Method& method : class_from_jni(mirror)->methods) method.native_function.store_relaxed(nullptr);
    return JNI_OK;
  });
}

}  // namespace

void add_member_functions(JNINativeInterface_& table) {
  table.GetMethodID = method_id<false>;
  table.GetStaticMethodID = method_id<true>;
  table.GetFieldID = field_id<false>;
  table.GetStaticFieldID = field_id<true>;
  table.FromReflectedMethod = id_of_reflected<jmethodID, method_of_reflected>;
  table.FromReflectedField = id_of_reflected<jfieldID, field_of_reflected>;
  table.ToReflectedMethod = method_to_reflected;
  table.ToReflectedField = field_to_reflected;
  table.RegisterNatives = register_natives;
  table.UnregisterNatives = unregister_natives;
#define WEFT_ADD_FIELD_ACCESS(Name, Type, ...)                \
  table.Get##Name##Field = get_jni_field<Type, jobject>;      \
  table.Set##Name##Field = set_jni_field<Type, jobject>;      \
  table.GetStatic##Name##Field = get_jni_field<Type, jclass>; \
  table.SetStatic##Name##Field = set_jni_field<Type, jclass>;
  WEFT_JNI_PRIMITIVES(WEFT_ADD_FIELD_ACCESS)
  WEFT_ADD_FIELD_ACCESS(Object, jobject)
#undef WEFT_ADD_FIELD_ACCESS
}

}  // namespace weft
