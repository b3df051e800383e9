// HotSpotDiagnosticMXBean: options and heap dumps.
#include <algorithm>
#include <string>
#include <variant>

#include "runtime/jni/entry.h"
#include "runtime/management/functions.h"
#include "runtime/management/java_objects.h"
#include "runtime/management/options.h"
#include "runtime/support/modified_utf8.h"
#include "runtime/support/strings.h"
#include "runtime/tools/heap_dump.h"

namespace weft::management {

// In the order of KnownOption::value.
enum class OptionType : jint { kBoolean = 1, kString, kLong, kDouble };

struct VmOption {
  jstring name;  // Null if there is no such option.
  jvalue value;
  OptionType type;
  OptionOrigin origin;
  uint32_t access_bits;
  void* reserved[2];
};

namespace {

VmOption to_vm_option(JNIEnv* env, const KnownOption& known) {
  constexpr uint32_t kWritableAndListed = 3;
  VmOption option{};
  option.type = static_cast<OptionType>(known.value.index() + 1);
  option.origin = known.origin;
  option.access_bits = known.is_writable ? kWritableAndListed : 0;
  if (const auto* truth = std::get_if<bool>(&known.value)) option.value.z = *truth;
  if (const auto* text = std::get_if<const char*>(&known.value)) option.value.l = make_string(env, *text ? *text : "");
  if (const auto* integer = std::get_if<int64_t>(&known.value)) option.value.j = *integer;
  if (const auto* real = std::get_if<double>(&known.value)) option.value.d = *real;
  option.name = make_string(env, known.name.c_str());
  return option;
}

}  // namespace

jlong option_count() { return static_cast<jlong>(known_options().size()); }

jobjectArray option_names(JNIEnv* env) {
  std::vector<jobject> names;
  for (const KnownOption& known : known_options()) names.push_back(make_string(env, known.name.c_str()));
  return make_object_array(env, "java/lang/String", names);
}

jint describe_options(JNIEnv* env, jobjectArray names, VmOption* options, jint count) {
  const std::vector<KnownOption> known = known_options();
  jint found = 0;
  for (jint i = 0; i < count && !env->ExceptionCheck(); i++) {
    auto match = known.begin() + std::min<ptrdiff_t>(i, std::ssize(known));
    if (names) {
      std::string name = read_string(env, env->GetObjectArrayElement(names, i));
      match = std::find_if(known.begin(), known.end(), [&](const KnownOption& each) { return each.name == name; });
    }
    options[i] = match == known.end() ? VmOption{} : to_vm_option(env, *match);
    if (options[i].name) found++;
  }
  return env->ExceptionCheck() ? 0 : found;
}

void write_option(JNIEnv* env, jstring name, jvalue value) {
  in_vm(env, [&](Thread& self) -> Result<> {
    const KnownOption option = TRY(find_option(self, to_utf8(from_jni(name))));
    if (std::holds_alternative<const char*>(option.value))
      return set_option(self, option.name, to_standard_utf8(to_utf8(from_jni(value.l))));
    return set_option(self, option.name,
                      std::to_string(std::holds_alternative<bool>(option.value) ? value.z : value.j));
  });
}

jint write_heap_dump(JNIEnv* env, jstring path, jboolean collects_first) {
  const HeapDumpRequest request{to_standard_utf8(read_string(env, path)), collects_first != 0};
  in_vm(env, [&](Thread& self) { return dump_heap(self, request).ok(); });
  return 0;
}

}  // namespace weft::management
