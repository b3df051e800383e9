// jdk.internal.reflect.ConstantPool, through which annotations are parsed. Its constantPoolOop is the class's mirror.
#include <algorithm>

#include "runtime/jni/entry.h"
#include "runtime/loading/resolution.h"
#include "runtime/reflection/building.h"
#include "runtime/reflection/members.h"
#include "runtime/support/exceptions.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

using AllowedTags = std::initializer_list<ConstantTag>;

constexpr AllowedTags kMethodTags = {ConstantTag::kMethodref, ConstantTag::kInterfaceMethodref};
constexpr AllowedTags kMemberTags = {ConstantTag::kFieldref, ConstantTag::kMethodref, ConstantTag::kInterfaceMethodref};

constinit KnownClass reflected_pool_class("jdk/internal/reflect/ConstantPool");
constinit KnownField<Ref> reflected_pool_mirror("jdk/internal/reflect/ConstantPool", "constantPoolOop");

// Runs `read` once the index and its tag are checked. No tags allow any.
template <typename T, typename Read>
auto read_pool_entry(JNIEnv* env, jobject mirror, jint index, AllowedTags tags, Read read) {
  return in_vm(env, [&](Thread& self) -> Result<T> {
    ConstantPool& pool = *class_from_jni(mirror)->pool;
    if (index < 0 || static_cast<uint32_t>(index) >= pool.length)
      return throw_message(self, kIllegalArgumentException, "Constant pool index out of bounds");
    if (tags.size() != 0 && std::find(tags.begin(), tags.end(), pool.tag_at(index)) == tags.end())
      return throw_message(self, kIllegalArgumentException, "Wrong type at constant pool index");
    return read(self, pool);
  });
}

template <typename T>
T read_pool_number(JNIEnv* env, jobject mirror, jint index, ConstantTag tag) {
  return read_pool_entry<T>(env, mirror, index, {tag}, [&](Thread&, ConstantPool& pool) {
    return from_slot<T>(sizeof(T) == 8 ? pool.bits64_at(index) : pool.bits32_at(index));
  });
}

// Null if the class is not loaded and may not be.
Result<Class*> pool_class(Thread& self, ConstantPool& pool, uint32_t index, bool may_load) {
  if (may_load) return resolve_class(self, pool, index);
  return try_resolve_class(self, pool, index);
}

template <auto kLookup, auto kReflect>
jobject read_pool_member(JNIEnv* env, jobject mirror, jint index, AllowedTags tags, bool may_load) {
  return read_pool_entry<Ref>(env, mirror, index, tags, [&](Thread& self, ConstantPool& pool) -> Result<Ref> {
    Class* klass = TRY(pool_class(self, pool, pool.first_at(index), may_load));
    if (!klass) return Ref{};
    auto* member =
        kLookup(*klass, pool.symbol_at(pool.name_index_of(index)), pool.symbol_at(pool.descriptor_index_of(index)));
    if (member) return kReflect(self, *member);
    return throw_new(self, "java/lang/RuntimeException", "Unable to look up {} in target class",
                     pool.tag_at(index) == ConstantTag::kFieldref ? "field" : "method");
  });
}

Result<Ref> pool_strings(Thread& self, const ConstantPool& pool, std::initializer_list<uint16_t> indices) {
  return build_array(self, string_class, indices.size(),
                     [&](size_t i) { return new_string(self, pool.utf8_at(indices.begin()[i])); });
}

}  // namespace

JVM_EXPORT jobject JVM_GetClassConstantPool(JNIEnv* env, jclass mirror) {
  return in_vm(env, [&](Thread& self) -> Result<Ref> {
    if (!class_from_jni(mirror)->pool) return Ref{};
    ObjectBuilder builder(self);
    TRY(builder.allocate(reflected_pool_class));
    builder.set(reflected_pool_mirror, from_jni(mirror));
    return builder.get();
  });
}

JVM_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv* env, jobject, jobject mirror) {
  return in_vm(env, [&](Thread&) { return static_cast<jint>(class_from_jni(mirror)->pool->length); });
}

JVM_EXPORT jbyte JVM_ConstantPoolGetTagAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_entry<jbyte>(env, mirror, index, {},
                                [&](Thread&, ConstantPool& pool) { return static_cast<jbyte>(pool.tag_at(index)); });
}

JVM_EXPORT jint JVM_ConstantPoolGetIntAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_number<jint>(env, mirror, index, ConstantTag::kInteger);
}

JVM_EXPORT jlong JVM_ConstantPoolGetLongAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_number<jlong>(env, mirror, index, ConstantTag::kLong);
}

JVM_EXPORT jfloat JVM_ConstantPoolGetFloatAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_number<jfloat>(env, mirror, index, ConstantTag::kFloat);
}

JVM_EXPORT jdouble JVM_ConstantPoolGetDoubleAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_number<jdouble>(env, mirror, index, ConstantTag::kDouble);
}

JVM_EXPORT jstring JVM_ConstantPoolGetUTF8At(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_entry<Ref>(env, mirror, index, {ConstantTag::kUtf8},
                              [&](Thread& self, ConstantPool& pool) { return new_string(self, pool.utf8_at(index)); });
}

JVM_EXPORT jstring JVM_ConstantPoolGetStringAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_entry<Ref>(env, mirror, index, {ConstantTag::kString}, [&](Thread& self, ConstantPool& pool) {
    return intern_string(self, pool.utf8_at(pool.first_at(index)));
  });
}

JVM_EXPORT jclass JVM_ConstantPoolGetClassAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_entry<Class*>(env, mirror, index, {ConstantTag::kClass},
                                 [&](Thread& self, ConstantPool& pool) { return pool_class(self, pool, index, true); });
}

JVM_EXPORT jclass JVM_ConstantPoolGetClassAtIfLoaded(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_entry<Class*>(env, mirror, index, {ConstantTag::kClass}, [&](Thread& self, ConstantPool& pool) {
    return pool_class(self, pool, index, false);
  });
}

JVM_EXPORT jobject JVM_ConstantPoolGetMethodAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_member<lookup_method, reflect_method>(env, mirror, index, kMethodTags, true);
}

JVM_EXPORT jobject JVM_ConstantPoolGetMethodAtIfLoaded(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_member<lookup_method, reflect_method>(env, mirror, index, kMethodTags, false);
}

JVM_EXPORT jobject JVM_ConstantPoolGetFieldAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_member<lookup_field, reflect_field>(env, mirror, index, {ConstantTag::kFieldref}, true);
}

JVM_EXPORT jobject JVM_ConstantPoolGetFieldAtIfLoaded(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_member<lookup_field, reflect_field>(env, mirror, index, {ConstantTag::kFieldref}, false);
}

JVM_EXPORT jint JVM_ConstantPoolGetClassRefIndexAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_entry<jint>(env, mirror, index, kMemberTags,
                               [&](Thread&, ConstantPool& pool) { return pool.first_at(index); });
}

JVM_EXPORT jint JVM_ConstantPoolGetNameAndTypeRefIndexAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_entry<jint>(
      env, mirror, index,
      {ConstantTag::kFieldref, ConstantTag::kMethodref, ConstantTag::kInterfaceMethodref, ConstantTag::kInvokeDynamic},
      [&](Thread&, ConstantPool& pool) { return pool.second_at(index); });
}

JVM_EXPORT jobjectArray JVM_ConstantPoolGetMemberRefInfoAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_entry<Ref>(env, mirror, index, kMemberTags, [&](Thread& self, ConstantPool& pool) {
    uint16_t class_name = pool.first_at(pool.first_at(index));
    return pool_strings(self, pool, {class_name, pool.name_index_of(index), pool.descriptor_index_of(index)});
  });
}

JVM_EXPORT jobjectArray JVM_ConstantPoolGetNameAndTypeRefInfoAt(JNIEnv* env, jobject, jobject mirror, jint index) {
  return read_pool_entry<Ref>(env, mirror, index, {ConstantTag::kNameAndType}, [&](Thread& self, ConstantPool& pool) {
    return pool_strings(self, pool, {pool.first_at(index), pool.second_at(index)});
  });
}

}  // namespace weft
