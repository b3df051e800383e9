#include "runtime/reflection/members.h"

#include <vector>

#include "objects/descriptor.h"
#include "runtime/jni/entry.h"
#include "runtime/loading/class_loading.h"
#include "runtime/reflection/building.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constexpr uint16_t kSharedModifiers = kAccPublic | kAccPrivate | kAccProtected | kAccStatic | kAccFinal | kAccSynthetic;
constexpr uint16_t kFieldModifiers = kSharedModifiers | kAccVolatile | kAccTransient | kAccEnum;
constexpr uint16_t kMethodModifiers =
    kSharedModifiers | kAccSynchronized | kAccBridge | kAccVarargs | kAccNative | kAccAbstract | kAccStrict;

// Field, Method and Constructor each declare these for themselves.
struct MemberLayout {
  std::string_view class_name;
  KnownClass klass{class_name};
  KnownField<Ref> holder{class_name, "clazz"};
  KnownField<int32_t> slot{class_name, "slot"};
  KnownField<int32_t> modifiers{class_name, "modifiers"};
  KnownField<Ref> signature{class_name, "signature"};
  KnownField<Ref> annotations{class_name, "annotations"};
};

struct ExecutableLayout : MemberLayout {
  KnownField<Ref> parameter_types{class_name, "parameterTypes"};
  KnownField<Ref> exception_types{class_name, "exceptionTypes"};
  KnownField<Ref> parameter_annotations{class_name, "parameterAnnotations"};
};

constexpr std::string_view kReflectField = "java/lang/reflect/Field", kReflectMethod = "java/lang/reflect/Method",
                           kReflectParameter = "java/lang/reflect/Parameter";

constinit MemberLayout field_layout{kReflectField};
constinit KnownField<Ref> reflected_field_name(kReflectField, "name"), reflected_field_type(kReflectField, "type");
constinit KnownField<bool> reflected_trusted_final(kReflectField, "trustedFinal");

constinit ExecutableLayout constructor_layout{{"java/lang/reflect/Constructor"}};
constinit ExecutableLayout method_layout{{kReflectMethod}};
constinit KnownField<Ref> reflected_method_name(kReflectMethod, "name"),
    reflected_return_type(kReflectMethod, "returnType"),
    reflected_annotation_default(kReflectMethod, "annotationDefault");

constinit KnownClass parameter_class(kReflectParameter);
constinit KnownField<Ref> parameter_name(kReflectParameter, "name"),
    parameter_executable(kReflectParameter, "executable");
constinit KnownField<int32_t> parameter_modifiers(kReflectParameter, "modifiers"),
    parameter_index(kReflectParameter, "index");

ExecutableLayout& layout_of_executable(Ref executable) {
  return method_layout.klass.is_instance(executable) ? method_layout : constructor_layout;
}

template <typename Member>
Result<> begin_member(Thread& self, ObjectBuilder& builder, MemberLayout& layout, const Member& member,
                      std::span<Member> siblings, uint16_t modifiers) {
  const Class& holder = *member.holder;
  TRY(builder.allocate(layout.klass));
  builder.set(layout.holder, holder.mirror());
  builder.set(layout.slot, static_cast<int32_t>(&member - siblings.data()));
  builder.set(layout.modifiers, member.access_flags & modifiers);
  TRY(builder.fill(layout.signature, generic_signature(self, holder, member.attributes)));
  return builder.fill(layout.annotations, attribute_bytes(self, holder, member.attributes, kAnnotations));
}

Result<Ref> parameter_mirrors(Thread& self, const Method& method) {
  std::vector<std::string_view> parameters;
  for_each_parameter(method.descriptor->view(), [&](std::string_view parameter) { parameters.push_back(parameter); });
  return build_array(self, class_class, parameters.size(),
                     [&](size_t i) { return mirror_of_descriptor(self, *method.holder, parameters[i]); });
}

Result<Ref> exception_mirrors(Thread& self, const Method& method) {
  std::optional<Bytes> listed = method.attributes.find(*method.pool, "Exceptions");
  return build_array(self, class_class, listed ? read_u16(listed->data()) : 0, [&](size_t i) {
    return mirror_of_constant(self, *method.pool, read_u16(listed->data() + 2 + 2 * i));
  });
}

template <typename Member, typename Wanted>
Result<Ref> reflect_declared(Thread& self, Class& klass, std::span<Member> members, bool public_only, Wanted wanted,
                             MemberLayout& layout, Result<Ref> (*reflect)(Thread&, Member&)) {
  std::vector<Member*> chosen;
  for (Member& member : members) {
    if (wanted(member) && (!public_only || member.is_public())) chosen.push_back(&member);
  }
  if (!klass.is_array() && !klass.is_primitive()) TRY(link_class(self, klass));
  return build_array(self, layout.klass, chosen.size(), [&](size_t i) { return reflect(self, *chosen[i]); });
}

// The format check leaves MethodParameters' names alone, as they fail only when asked for.
Result<Ref> checked_parameter_name(Thread& self, const ConstantPool& pool, uint16_t index) {
  if (index == 0) return Ref{};
  if (index >= pool.length) return throw_message(self, kIllegalArgumentException, "Constant pool index out of bounds");
  if (pool.tag_at(index) != ConstantTag::kUtf8)
    return throw_message(self, kIllegalArgumentException, "Wrong type at constant pool index");
  return new_string(self, pool.utf8_at(index));
}

}  // namespace

Result<Ref> reflect_method(Thread& self, Method& method) {
  const Class& holder = *method.holder;
  ExecutableLayout& layout = method.is_constructor() ? constructor_layout : method_layout;
  ObjectBuilder builder(self);
  TRY(begin_member(self, builder, layout, method, holder.methods, kMethodModifiers));
  TRY(builder.fill(layout.parameter_types, parameter_mirrors(self, method)));
  TRY(builder.fill(layout.exception_types, exception_mirrors(self, method)));
  TRY(builder.fill(layout.parameter_annotations,
                   attribute_bytes(self, holder, method.attributes, "RuntimeVisibleParameterAnnotations")));
  if (method.is_constructor()) return builder.get();
  // The library compares member names by identity.
  TRY(builder.fill(reflected_method_name, intern_string(self, method.name->view())));
  TRY(builder.fill(reflected_return_type,
                   mirror_of_descriptor(self, holder, result_descriptor(method.descriptor->view()))));
  TRY(builder.fill(reflected_annotation_default,
                   attribute_bytes(self, holder, method.attributes, "AnnotationDefault")));
  return builder.get();
}

Result<Ref> reflect_field(Thread& self, Field& field) {
  const Class& holder = *field.holder;
  ObjectBuilder builder(self);
  TRY(begin_member(self, builder, field_layout, field, holder.fields, kFieldModifiers));
  TRY(builder.fill(reflected_field_name, intern_string(self, field.name->view())));
  TRY(builder.fill(reflected_field_type, mirror_of_descriptor(self, holder, field.descriptor->view())));
  builder.set(reflected_trusted_final, is_trusted_final(field));
  return builder.get();
}

Method* method_of_reflected(Ref executable) {
  ExecutableLayout& layout = layout_of_executable(executable);
  return &class_of_mirror(layout.holder.get(executable))->methods[layout.slot.get(executable)];
}

Ref parameter_types_of_reflected(Ref executable) {
  return layout_of_executable(executable).parameter_types.get(executable);
}

Field* field_of_reflected(Ref field) {
  return &class_of_mirror(field_layout.holder.get(field))->fields[field_layout.slot.get(field)];
}

JVM_EXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv* env, jclass mirror, jboolean public_only) {
  return in_vm(env, [&](Thread& self) {
    Class& klass = *class_from_jni(mirror);
    auto wanted = [](const Field& field) { return !field.is_injected; };
    return reflect_declared(self, klass, klass.fields, public_only, wanted, field_layout, reflect_field);
  });
}

JVM_EXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv* env, jclass mirror, jboolean public_only) {
  return in_vm(env, [&](Thread& self) {
    Class& klass = *class_from_jni(mirror);
    auto wanted = [](const Method& method) { return !method.is_constructor() && !method.is_class_initializer(); };
    return reflect_declared(self, klass, klass.methods, public_only, wanted, method_layout, reflect_method);
  });
}

JVM_EXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv* env, jclass mirror, jboolean public_only) {
  return in_vm(env, [&](Thread& self) {
    Class& klass = *class_from_jni(mirror);
    auto wanted = [](const Method& method) { return method.is_constructor(); };
    return reflect_declared(self, klass, klass.methods, public_only, wanted, constructor_layout, reflect_method);
  });
}

JVM_EXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv* env, jobject reflected) {
  return in_vm(env, [&](Thread& self) {
    const Field& field = *field_of_reflected(from_jni(reflected));
    return attribute_bytes(self, *field.holder, field.attributes, kTypeAnnotations);
  });
}

JVM_EXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv* env, jobject executable) {
  return in_vm(env, [&](Thread& self) {
    const Method& method = *method_of_reflected(from_jni(executable));
    return attribute_bytes(self, *method.holder, method.attributes, kTypeAnnotations);
  });
}

JVM_EXPORT jobjectArray JVM_GetMethodParameters(JNIEnv* env, jobject executable) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    const Method& method = *method_of_reflected(from_jni(executable));
    std::optional<Bytes> listed = method.attributes.find(*method.pool, "MethodParameters");
    if (!listed) return Ref{};
    return build_array(self, parameter_class, listed->front(), [&](size_t i) -> Result<Ref> {
      const uint8_t* entry = listed->data() + 1 + 4 * i;
      ObjectBuilder builder(self);
      TRY(builder.allocate(parameter_class));
      TRY(builder.fill(parameter_name, checked_parameter_name(self, *method.pool, read_u16(entry))));
      builder.set(parameter_modifiers, read_u16(entry + 2));
      builder.set(parameter_executable, from_jni(executable));
      builder.set(parameter_index, static_cast<int32_t>(i));
      return builder.get();
    });
  });
}

}  // namespace weft
