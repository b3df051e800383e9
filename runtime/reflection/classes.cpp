// What java.lang.Class asks about a class itself.
#include "runtime/reflection/classes.h"

#include <vector>

#include "runtime/jni/entry.h"
#include "runtime/loading/resolution.h"
#include "runtime/natives/builtins.h"
#include "runtime/reflection/building.h"
#include "runtime/reflection/members.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

constexpr uint16_t kCurrentClassFileVersion = 69;
constexpr std::string_view kRecordComponent = "java/lang/reflect/RecordComponent";

constinit KnownField<Ref> mirror_name("java/lang/Class", "name");
constinit KnownClass record_component_class(kRecordComponent);
constinit KnownField<Ref> component_holder(kRecordComponent, "clazz"), component_name(kRecordComponent, "name"),
    component_type(kRecordComponent, "type"), component_accessor(kRecordComponent, "accessor"),
    component_signature(kRecordComponent, "signature"), component_annotations(kRecordComponent, "annotations"),
    component_type_annotations(kRecordComponent, "typeAnnotations");

// `entry` is at a record_component_info (JVMS 4.7.30), and is left at the next.
Result<Ref> reflect_record_component(Thread& self, const Class& record, const uint8_t*& entry) {
  const ConstantPool& pool = *record.pool;
  const Symbol* name = pool.symbol_at(read_u16(entry));
  std::string_view descriptor = pool.utf8_at(read_u16(entry + 2));
  Attributes attributes{entry + 4};
  entry += 6;
  attributes.for_each(pool, [&](std::string_view, Bytes body) { entry = body.data() + body.size(); });

  ObjectBuilder builder(self);
  TRY(builder.allocate(record_component_class));
  builder.set(component_holder, record.mirror());
  TRY(builder.fill(component_name, intern_string(self, name->view())));
  TRY(builder.fill(component_type, mirror_of_descriptor(self, record, descriptor)));
  if (Method* accessor = record.find_method(name, TemporarySymbol(fmt::format("(){}", descriptor)).get()))
    TRY(builder.fill(component_accessor, reflect_method(self, *accessor)));
  TRY(builder.fill(component_signature, generic_signature(self, record, attributes)));
  TRY(builder.fill(component_annotations, attribute_bytes(self, record, attributes, kAnnotations)));
  TRY(builder.fill(component_type_annotations, attribute_bytes(self, record, attributes, kTypeAnnotations)));
  return builder.get();
}

jbyteArray class_attribute_bytes(JNIEnv* env, jclass mirror, std::string_view name) {
  return in_vm(env, [&](Thread& self) {
    const Class& klass = *class_from_jni(mirror);
    return attribute_bytes(self, klass, klass.attributes, name);
  });
}

Ref mirror_of_object(Thread&, Ref object) { return object->klass()->mirror(); }

bool mirror_is_instance(Thread&, Ref mirror, Ref object) {
  return object && is_assignable(*object->klass(), *class_of_mirror(mirror));
}

Result<bool> mirror_is_assignable_from(Thread& self, Ref mirror, Ref other) {
  if (!other) return throw_new(self, kNullPointerException);
  return is_assignable(*class_of_mirror(other), *class_of_mirror(mirror));
}

Ref mirror_of_superclass(Thread&, Ref mirror) {
  const Class* super = reflected_superclass(*class_of_mirror(mirror));
  return super ? super->mirror() : nullptr;
}

bool mirror_is_hidden(Thread&, Ref mirror) { return class_of_mirror(mirror)->is_hidden; }

// As in the class file, whatever InnerClasses says.
int32_t mirror_access_flags(Thread&, Ref mirror) {
  const Class& klass = *class_of_mirror(mirror);
  return klass.is_primitive() ? kAccPublic | kAccFinal | kAccAbstract : klass.access_flags;
}

const BuiltinClass kObjectClassBuiltins("java/lang/Object",
                                        {builtin<mirror_of_object>("getClass", "()Ljava/lang/Class;")});
const BuiltinClass kClassBuiltins("java/lang/Class",
                                  {
                                      builtin<mirror_is_instance>("isInstance", "(Ljava/lang/Object;)Z"),
                                      builtin<mirror_is_assignable_from>("isAssignableFrom", "(Ljava/lang/Class;)Z"),
                                      builtin<mirror_of_superclass>("getSuperclass", "()Ljava/lang/Class;"),
                                      builtin<mirror_is_hidden>("isHidden", "()Z"),
                                  });
const BuiltinClass kAccessFlagsBuiltins("jdk/internal/reflect/Reflection",
                                        {builtin<mirror_access_flags>("getClassAccessFlags", "(Ljava/lang/Class;)I")});

}  // namespace

JVM_EXPORT jstring JVM_InitClassName(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    Ref name = TRY(intern_string(self, class_from_jni(mirror)->external_name()));
    mirror_name.set(from_jni(mirror), name);
    return name;
  });
}

JVM_EXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) { return build_class_array(self, class_from_jni(mirror)->interfaces); });
}

JVM_EXPORT jboolean JVM_IsHiddenClass(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) { return mirror_is_hidden(self, from_jni(mirror)); });
}

JVM_EXPORT jboolean JVM_IsRecord(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread&) -> bool { return class_from_jni(mirror)->is_record; });
}

JVM_EXPORT jint JVM_GetClassAccessFlags(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) { return mirror_access_flags(self, from_jni(mirror)); });
}

JVM_EXPORT jint JVM_GetClassFileVersion(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread&) -> jint {
    const Class& klass = *class_from_jni(mirror);
    return klass.pool ? klass.minor_version << 16 | klass.major_version : kCurrentClassFileVersion;
  });
}

JVM_EXPORT jstring JVM_GetClassSignature(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) {
    const Class& klass = *class_from_jni(mirror);
    return generic_signature(self, klass, klass.attributes);
  });
}

JVM_EXPORT jbyteArray JVM_GetClassAnnotations(JNIEnv* env, jclass mirror) {
  return class_attribute_bytes(env, mirror, kAnnotations);
}

JVM_EXPORT jbyteArray JVM_GetClassTypeAnnotations(JNIEnv* env, jclass mirror) {
  return class_attribute_bytes(env, mirror, kTypeAnnotations);
}

JVM_EXPORT jobjectArray JVM_GetRecordComponents(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    const Class& klass = *class_from_jni(mirror);
    std::optional<Bytes> listed = klass.is_record ? klass.attributes.find(*klass.pool, "Record") : std::nullopt;
    if (!listed) return Ref{};
    const uint8_t* entry = listed->data() + 2;
    return build_array(self, record_component_class, read_u16(listed->data()),
                       [&](size_t) { return reflect_record_component(self, klass, entry); });
  });
}

JVM_EXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    const Class& klass = *class_from_jni(mirror);
    std::optional<Bytes> listed = find_attribute(klass, klass.attributes, "PermittedSubclasses");
    if (!listed) return Ref{};
    std::vector<Class*> permitted;
    for (size_t at = 2; at < listed->size(); at += 2) {
      Result<Class*> subclass = resolve_class(self, *klass.pool, read_u16(listed->data() + at));
      if (!subclass.ok()) {
        if (pending_exception_is(self, "java/lang/VirtualMachineError")) return Thrown{};
        take_exception(self);  // Class.getPermittedSubclasses leaves out what it cannot obtain.
      } else if (!subclass.value()->is_array()) {
        permitted.push_back(subclass.value());
      }
    }
    return build_class_array(self, permitted);
  });
}

}  // namespace weft
