// Native code always gets a terminated copy of a string's characters, most of which are stored as Latin-1.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/jni/functions.h"
#include "runtime/support/modified_utf8.h"
#include "runtime/support/strings.h"

namespace weft {
namespace {

jstring new_jni_string(JNIEnv* env, const jchar* units, jsize length) {
  return in_jni(env, [&](Thread& self) -> Result<Ref> {
    if (length < 0) return throw_new(self, kNegativeArraySizeException, "{}", length);
    return new_string(self, std::u16string_view(reinterpret_cast<const char16_t*>(units), length));
  });
}

jstring new_jni_utf8_string(JNIEnv* env, const char* text) {
  if (!text) return nullptr;
  return in_jni(env, [&](Thread& self) { return new_string(self, std::string_view(text)); });
}

jsize jni_string_length(JNIEnv* env, jstring string) {
  return in_vm(env, [&](Thread&) { return string_length(from_jni(string)); });
}

jlong jni_utf8_length(JNIEnv* env, jstring string) {
  return in_vm(env, [&](Thread&) { return static_cast<jlong>(to_utf8(from_jni(string)).size()); });
}

jsize jni_utf8_length_as_int(JNIEnv* env, jstring string) {
  return static_cast<jsize>(std::min<jlong>(jni_utf8_length(env, string), INT32_MAX - 1));
}

template <typename Unit, typename Text, Text (*kConvert)(Ref)>
const Unit* copy_jni_string(JNIEnv* env, jstring string, jboolean* is_copy) {
  Text text = in_vm(env, [&](Thread&) { return kConvert(from_jni(string)); });
  size_t bytes = (text.size() + 1) * sizeof(Unit);
  void* copy = std::malloc(bytes);
  if (!copy) return nullptr;
  if (is_copy) *is_copy = JNI_TRUE;
  return static_cast<const Unit*>(std::memcpy(copy, text.c_str(), bytes));
}

template <typename Unit>
void release_jni_string(JNIEnv*, jstring, const Unit* copy) {
  std::free(const_cast<Unit*>(copy));
}

Result<std::u16string> checked_string_region(Thread& self, Ref string, jsize start, jsize count) {
  if (start < 0 || count < 0 || start > string_length(string) - count)
    return throw_new(self, "java/lang/StringIndexOutOfBoundsException");
  return to_utf16(string, start, count);
}

void get_jni_string_region(JNIEnv* env, jstring string, jsize start, jsize count, jchar* buffer) {
  in_jni(env, [&](Thread& self) -> Result<> {
    std::u16string region = TRY(checked_string_region(self, from_jni(string), start, count));
    std::copy(region.begin(), region.end(), buffer);
    return {};
  });
}

void get_jni_utf8_region(JNIEnv* env, jstring string, jsize start, jsize count, char* buffer) {
  in_jni(env, [&](Thread& self) -> Result<> {
    std::string region = encode_modified_utf8(TRY(checked_string_region(self, from_jni(string), start, count)));
    // The JDK's own libraries count on the terminator.
    if (buffer) std::memcpy(buffer, region.c_str(), region.size() + 1);
    return {};
  });
}

}  // namespace

void add_string_functions(JNINativeInterface_& table) {
  table.NewString = new_jni_string;
  table.NewStringUTF = new_jni_utf8_string;
  table.GetStringLength = jni_string_length;
  table.GetStringUTFLength = jni_utf8_length_as_int;
  table.GetStringUTFLengthAsLong = jni_utf8_length;
  table.GetStringChars = table.GetStringCritical = copy_jni_string<jchar, std::u16string, to_utf16>;
  table.ReleaseStringChars = table.ReleaseStringCritical = release_jni_string<jchar>;
  table.GetStringUTFChars = copy_jni_string<char, std::string, to_utf8>;
  table.ReleaseStringUTFChars = release_jni_string<char>;
  table.GetStringRegion = get_jni_string_region;
  table.GetStringUTFRegion = get_jni_utf8_region;
}

}  // namespace weft
