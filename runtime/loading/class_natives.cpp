// The JVM_* functions that find and define classes, and those for nests and interning.
#include <optional>

#include "gc/access.h"
#include "runtime/jni/entry.h"
#include "runtime/loading/access_checks.h"
#include "runtime/loading/class_definition.h"
#include "runtime/loading/class_loading.h"
#include "runtime/loading/descriptions.h"
#include "runtime/loading/known.h"
#include "runtime/loading/loader_tables.h"
#include "runtime/loading/resolution.h"
#include "runtime/support/allocation.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

// The flags of ClassLoader.defineClass0.
constexpr jint kDefineNestmate = 1, kDefineHidden = 2, kDefineStrong = 4, kDefineWithVmAnnotations = 8;

ClassDefinition native_definition(const char* name, const jbyte* bytes, jsize length, Rooted& protection_domain) {
  ClassDefinition definition;
  if (name) definition.name = name;
  definition.bytes = {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(length)};
  definition.protection_domain = protection_domain.address();
  return definition;
}

Result<Class*> define_for_lookup(Thread& self, Class& lookup, const ClassDefinition& definition, jint flags) {
  if (flags & kDefineHidden) {
    HiddenClassOptions options;
    if (flags & kDefineNestmate) options.nest_host = TRY(nest_host_of(self, lookup));
    options.is_strong = flags & kDefineStrong;
    options.honours_vm_annotations = flags & kDefineWithVmAnnotations;
    return define_hidden_class(self, *lookup.loader_data, definition, options);
  }
  if (*definition.class_data)
    return throw_message(self, kIllegalArgumentException, "classData is only applicable for hidden classes");
  if (flags != kDefineStrong) return throw_new(self, kIllegalArgumentException, "invalid flag {:#x}", flags);
  return define_class(self, *lookup.loader_data, definition);
}

}  // namespace

JVM_EXPORT jclass JVM_FindPrimitiveClass(JNIEnv* env, const char* name) {
  return in_vm(env, [&](Thread& self) -> Result<Class*> {
    for (char letter : std::string_view("ZCFDBSIJV")) {
      Class& klass = primitive_class(basic_type_of(letter));
      if (klass.name->view() == name) return &klass;
    }
    return throw_message(self, kClassNotFoundException, name);
  });
}

JVM_EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return in_vm(env, [&](Thread& self) { return find_class(self, boot_loader_data(), name ? name : ""); });
}

JVM_EXPORT jclass JVM_FindClassFromCaller(JNIEnv* env, const char* name, jboolean initialize, jobject loader, jclass) {
  return in_vm(env, [&](Thread& self) -> Result<Class*> {
    Class* klass = TRY(find_class(self, loader_data_of(from_jni(loader)), name));
    if (!klass) return throw_message(self, kClassNotFoundException, name);
    if (initialize) TRY(initialize_class(self, *klass));
    return klass;
  });
}

JVM_EXPORT jclass JVM_FindClassFromClass(JNIEnv* env, const char* name, jboolean initialize, jclass from) {
  return in_vm(env, [&](Thread& self) -> Result<Class*> {
    Class* klass = TRY(load_class(self, from ? *class_from_jni(from)->loader_data : boot_loader_data(), name));
    if (initialize) TRY(initialize_class(self, *klass));
    return klass;
  });
}

JVM_EXPORT jclass JVM_FindLoadedClass(JNIEnv* env, jobject loader, jstring name) {
  return in_vm(env, [&](Thread&) -> Class* {
    LoaderData* data = existing_loader_data(from_jni(loader));
    return data && name ? find_loaded_class(*data, slashed(to_utf8(from_jni(name)))) : nullptr;
  });
}

JVM_EXPORT jclass JVM_DefineClassWithSource(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes,
                                            jsize length, jobject protection_domain, const char* source) {
  return in_vm(env, [&](Thread& self) {
    Rooted domain(self, from_jni(protection_domain));
    ClassDefinition definition = native_definition(name, bytes, length, domain);
    if (source) definition.source = source;
    return define_class(self, loader_data_of(from_jni(loader)), definition);
  });
}

JVM_EXPORT jclass JVM_DefineClass(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes, jsize length,
                                  jobject protection_domain) {
  return JVM_DefineClassWithSource(env, name, loader, bytes, length, protection_domain, nullptr);
}

JVM_EXPORT jclass JVM_LookupDefineClass(JNIEnv* env, jclass lookup_mirror, const char* name, const jbyte* bytes,
                                        jsize length, jobject protection_domain, jboolean initialize, jint flags,
                                        jobject class_data) {
  return in_vm(env, [&](Thread& self) -> Result<Class*> {
    if (!lookup_mirror) return throw_message(self, kIllegalArgumentException, "Lookup class is null");
    Class& lookup = *class_from_jni(lookup_mirror);
    Rooted domain(self, from_jni(protection_domain));
    Rooted data(self, from_jni(class_data));
    ClassDefinition definition = native_definition(name, bytes, length, domain);
    definition.class_data = data.address();
    std::string source = flags & kDefineNestmate ? lookup.external_name() : "__JVM_LookupDefineClass__";
    definition.source = source;
    Class* klass = TRY(define_for_lookup(self, lookup, definition, flags));
    Rooted keep_loaded(self, klass->mirror());
    if ((!klass->is_hidden || (flags & kDefineNestmate)) && klass->package != lookup.package)
      return throw_message(self, kIllegalArgumentException, "Lookup class and defined class are in different packages");
    TRY(initialize ? initialize_class(self, *klass) : link_class(self, *klass));
    return klass;
  });
}

JVM_EXPORT jboolean JVM_AreNestMates(JNIEnv* env, jclass first, jclass second) {
  return in_vm(env, [&](Thread& self) { return are_nestmates(self, *class_from_jni(first), *class_from_jni(second)); });
}

JVM_EXPORT jclass JVM_GetNestHost(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) { return nest_host_of(self, *class_from_jni(mirror)); });
}

JVM_EXPORT jobjectArray JVM_GetNestMembers(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    std::vector<Class*> members = TRY(nest_members_of(self, *class_from_jni(mirror)));
    Ref array = TRY(new_object_array(self, *class_class.if_loaded(), static_cast<int32_t>(members.size())));
    for (size_t i = 0; i < members.size(); ++i) store_element<Ref>(array, i, members[i]->mirror());
    return array;
  });
}

JVM_EXPORT jstring JVM_InternString(JNIEnv* env, jstring string) {
  return in_vm(env,
               [&](Thread& self) { return string ? intern_string(self, from_jni(string)) : Result<Ref>(nullptr); });
}

}  // namespace weft
