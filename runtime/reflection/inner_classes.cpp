// Nested classes, from InnerClasses and EnclosingMethod (JVMS 4.7.6 and 4.7.7).
#include <vector>

#include "runtime/jni/entry.h"
#include "runtime/loading/resolution.h"
#include "runtime/reflection/building.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

// Indices in the constant pool. A local or anonymous class has no `outer`, and an anonymous one no `name`.
struct NestingEntry {
  uint16_t inner, outer, name;
};

std::vector<NestingEntry> nesting_entries(const Class& klass) {
  std::vector<NestingEntry> entries;
  std::optional<Bytes> listed = find_attribute(klass, klass.attributes, "InnerClasses");
  if (!listed) return entries;
  const uint8_t* at = listed->data() + 2;
  for (uint32_t left = read_u16(listed->data()); left > 0; --left, at += 8) {
    if (read_u16(at) != 0) entries.push_back({read_u16(at), read_u16(at + 2), read_u16(at + 4)});
  }
  return entries;
}

// Whether an entry in the pool of `context` stands for `klass`. It loads nothing that has another name.
Result<bool> constant_names_class(Thread& self, const Class& context, uint16_t index, const Class& klass) {
  if (index == 0) return false;
  if (&context == &klass && index == klass.this_class_index) return true;
  if (context.pool->class_name_at(index) != klass.name->view()) return false;
  return TRY(resolve_class(self, *context.pool, index)) == &klass;
}

// All zero for a top-level class.
Result<NestingEntry> own_nesting_entry(Thread& self, const Class& klass) {
  for (NestingEntry entry : nesting_entries(klass)) {
    if (TRY(constant_names_class(self, klass, entry.inner, klass))) return entry;
  }
  return NestingEntry{};
}

Result<> check_outer_class_agrees(Thread& self, const Class& outer, const Class& inner) {
  for (NestingEntry entry : nesting_entries(outer)) {
    if (TRY(constant_names_class(self, outer, entry.outer, outer)) &&
        TRY(constant_names_class(self, outer, entry.inner, inner)))
      return {};
  }
  return throw_new(self, kIncompatibleClassChangeError, "{} and {} disagree on InnerClasses attribute",
                   outer.external_name(), inner.external_name());
}

}  // namespace

JVM_EXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    const Class& klass = *class_from_jni(mirror);
    std::vector<Class*> members;
    for (NestingEntry entry : nesting_entries(klass)) {
      if (TRY(constant_names_class(self, klass, entry.outer, klass)))
        members.push_back(TRY(resolve_class(self, *klass.pool, entry.inner)));
    }
    return build_class_array(self, members);
  });
}

JVM_EXPORT jclass JVM_GetDeclaringClass(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) -> Result<Class*> {
    const Class& klass = *class_from_jni(mirror);
    NestingEntry entry = TRY(own_nesting_entry(self, klass));
    if (entry.outer == 0) return nullptr;
    Class* outer = TRY(resolve_class(self, *klass.pool, entry.outer));
    TRY(check_outer_class_agrees(self, *outer, klass));
    return outer;
  });
}

JVM_EXPORT jstring JVM_GetSimpleBinaryName(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    const Class& klass = *class_from_jni(mirror);
    NestingEntry entry = TRY(own_nesting_entry(self, klass));
    if (entry.name == 0) return Ref{};
    return intern_string(self, klass.pool->utf8_at(entry.name));
  });
}

// The class, and the method's name and descriptor if there is a method.
JVM_EXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    const Class& klass = *class_from_jni(mirror);
    std::optional<Bytes> enclosing = find_attribute(klass, klass.attributes, "EnclosingMethod");
    if (!enclosing) return Ref{};
    ConstantPool& pool = *klass.pool;
    uint16_t method = read_u16(enclosing->data() + 2);
    return build_array(self, object_class, 3, [&](size_t i) -> Result<Ref> {
      if (i == 0) return mirror_of_constant(self, pool, read_u16(enclosing->data()));
      if (method == 0) return Ref{};
      return intern_string(self, pool.utf8_at(i == 1 ? pool.first_at(method) : pool.second_at(method)));
    });
  });
}

}  // namespace weft
