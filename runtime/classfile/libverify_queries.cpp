// Those that return text return symbols, which last as long as the class does.
#include "runtime/classfile/libverify_queries.h"

#include <algorithm>

#include "runtime/jni/entry.h"

namespace weft {
namespace {

struct LibverifyHandler {
  jint start, end, handler, catch_type_index;
};

const Method& inspected_method(JNIEnv* env, jclass mirror, jint index) {
  return inspected_class(env, mirror).methods[index];
}

const Symbol* member_name(JNIEnv* env, const Class& klass, jint index) {
  return inspected_symbol(env, klass, klass.pool->name_index_of(index));
}

const Symbol* member_descriptor(JNIEnv* env, const Class& klass, jint index) {
  return inspected_symbol(env, klass, klass.pool->descriptor_index_of(index));
}

const char* class_entry_name(JNIEnv* env, const Class& klass, jint index) {
  return (index == klass.this_class_index ? klass.name : inspected_symbol(env, klass, klass.pool->first_at(index)))
      ->c_str();
}

const char* member_class_name(JNIEnv* env, const Class& klass, jint index) {
  return class_entry_name(env, klass, klass.pool->first_at(index));
}

// Without its count.
Bytes declared_exception_table(const Method& method) {
  std::optional<Bytes> attribute = method.attributes.find(*method.pool, "Exceptions");
  return attribute ? attribute->subspan(2) : Bytes();
}

}  // namespace

JVM_EXPORT const char* JVM_GetClassNameUTF(JNIEnv* env, jclass mirror) {
  return inspected_class(env, mirror).name->c_str();
}

JVM_EXPORT void JVM_ReleaseUTF(const char*) {}

JVM_EXPORT jboolean JVM_IsInterface(JNIEnv* env, jclass mirror) { return inspected_class(env, mirror).is_interface(); }

JVM_EXPORT jboolean JVM_IsSameClassPackage(JNIEnv* env, jclass first, jclass second) {
  return inspected_class(env, first).package == inspected_class(env, second).package;
}

JVM_EXPORT jint JVM_GetClassCPEntriesCount(JNIEnv* env, jclass mirror) {
  return static_cast<jint>(inspected_class(env, mirror).pool->length);
}

JVM_EXPORT void JVM_GetClassCPTypes(JNIEnv* env, jclass mirror, unsigned char* tags) {
  const ConstantPool& pool = *inspected_class(env, mirror).pool;
  for (uint32_t index = 0; index < pool.length; ++index) tags[index] = static_cast<unsigned char>(pool.tag_at(index));
}

JVM_EXPORT jint JVM_GetClassFieldsCount(JNIEnv* env, jclass mirror) {
  std::span<Field> fields = inspected_class(env, mirror).fields;
  return static_cast<jint>(
      std::count_if(fields.begin(), fields.end(), [](const Field& field) { return !field.is_injected; }));
}

JVM_EXPORT jint JVM_GetFieldIxModifiers(JNIEnv* env, jclass mirror, jint index) {
  return inspected_class(env, mirror).fields[index].access_flags;
}

JVM_EXPORT jint JVM_GetClassMethodsCount(JNIEnv* env, jclass mirror) {
  return static_cast<jint>(inspected_class(env, mirror).methods.size());
}

JVM_EXPORT jint JVM_GetMethodIxModifiers(JNIEnv* env, jclass mirror, jint index) {
  return inspected_method(env, mirror, index).access_flags;
}

JVM_EXPORT const char* JVM_GetMethodIxNameUTF(JNIEnv* env, jclass mirror, jint index) {
  return inspected_method(env, mirror, index).name->c_str();
}

JVM_EXPORT const char* JVM_GetMethodIxSignatureUTF(JNIEnv* env, jclass mirror, jint index) {
  return inspected_method(env, mirror, index).descriptor->c_str();
}

JVM_EXPORT jboolean JVM_IsConstructorIx(JNIEnv* env, jclass mirror, jint index) {
  return inspected_method(env, mirror, index).is_constructor();
}

// Class::methods holds only what the class file declares.
JVM_EXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv*, jclass, jint) { return JNI_FALSE; }

JVM_EXPORT jint JVM_GetMethodIxArgsSize(JNIEnv* env, jclass mirror, jint index) {
  return inspected_method(env, mirror, index).argument_slots;
}

JVM_EXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv* env, jclass mirror, jint index) {
  return inspected_method(env, mirror, index).max_locals;
}

JVM_EXPORT jint JVM_GetMethodIxMaxStack(JNIEnv* env, jclass mirror, jint index) {
  return inspected_method(env, mirror, index).max_stack;
}

JVM_EXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv* env, jclass mirror, jint index) {
  return static_cast<jint>(inspected_method(env, mirror, index).code.size());
}

JVM_EXPORT void JVM_GetMethodIxByteCode(JNIEnv* env, jclass mirror, jint index, unsigned char* copy) {
  Bytes code = inspected_method(env, mirror, index).code;
  std::copy(code.begin(), code.end(), copy);
}

JVM_EXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv* env, jclass mirror, jint index) {
  return static_cast<jint>(inspected_method(env, mirror, index).handlers.size());
}

JVM_EXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv* env, jclass mirror, jint index, jint position, void* copy) {
  ExceptionHandler entry = inspected_method(env, mirror, index).handlers[position];
  *static_cast<LibverifyHandler*>(copy) = {entry.start, entry.end, entry.handler, entry.catch_type_index};
}

JVM_EXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv* env, jclass mirror, jint index) {
  return static_cast<jint>(declared_exception_table(inspected_method(env, mirror, index)).size() / 2);
}

JVM_EXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv* env, jclass mirror, jint index, unsigned short* entries) {
  Bytes table = declared_exception_table(inspected_method(env, mirror, index));
  for (size_t at = 0; at < table.size(); at += 2) *entries++ = read_u16(&table[at]);
}

JVM_EXPORT const char* JVM_GetCPClassNameUTF(JNIEnv* env, jclass mirror, jint index) {
  return class_entry_name(env, inspected_class(env, mirror), index);
}

JVM_EXPORT const char* JVM_GetCPFieldClassNameUTF(JNIEnv* env, jclass mirror, jint index) {
  return member_class_name(env, inspected_class(env, mirror), index);
}

JVM_EXPORT const char* JVM_GetCPMethodClassNameUTF(JNIEnv* env, jclass mirror, jint index) {
  return member_class_name(env, inspected_class(env, mirror), index);
}

JVM_EXPORT const char* JVM_GetCPMethodNameUTF(JNIEnv* env, jclass mirror, jint index) {
  return member_name(env, inspected_class(env, mirror), index)->c_str();
}

JVM_EXPORT const char* JVM_GetCPFieldSignatureUTF(JNIEnv* env, jclass mirror, jint index) {
  return member_descriptor(env, inspected_class(env, mirror), index)->c_str();
}

JVM_EXPORT const char* JVM_GetCPMethodSignatureUTF(JNIEnv* env, jclass mirror, jint index) {
  return member_descriptor(env, inspected_class(env, mirror), index)->c_str();
}

// These two give -1 unless `holder` itself declares the member.
JVM_EXPORT jint JVM_GetCPFieldModifiers(JNIEnv* env, jclass mirror, jint index, jclass holder) {
  const Class& klass = inspected_class(env, mirror);
  const Field* field =
      inspected_class(env, holder).find_field(member_name(env, klass, index), member_descriptor(env, klass, index));
  return field ? field->access_flags : -1;
}

JVM_EXPORT jint JVM_GetCPMethodModifiers(JNIEnv* env, jclass mirror, jint index, jclass holder) {
  const Class& klass = inspected_class(env, mirror);
  const Method* method =
      inspected_class(env, holder).find_method(member_name(env, klass, index), member_descriptor(env, klass, index));
  return method ? method->access_flags : -1;
}

}  // namespace weft
