// HotSpotDiagnosticMXBean.getVMOption. No option is writable.
#include <algorithm>
#include <string>
#include <variant>

#include "base/flag_table.h"
#include "gc/memory_statistics.h"
#include "runtime/jni/entry.h"
#include "runtime/management/functions.h"
#include "runtime/management/java_objects.h"
#include "runtime/support/strings.h"

namespace weft::management {

enum class OptionType : jint { kBoolean = 1, kString, kLong, kDouble };
enum class OptionOrigin : jint { kDefault = 1, kVmCreation = 2, kErgonomic = 6 };

struct VmOption {
  jstring name;  // Null if there is no such option.
  jvalue value;
  OptionType type;
  OptionOrigin origin;
  uint32_t access_bits;
  void* reserved[2];
};

namespace {

struct KnownOption {
  std::string name;
  std::variant<bool, const char*, jlong, double> value;  // In the order of OptionType.
  OptionOrigin origin;
};

Flags flags_in_effect() {
  const HeapSizes& sizes = inspect(*the_heap).sizes();
  Flags values = flags;
  values.MaxHeapSize = sizes.max;
  values.InitialHeapSize = sizes.initial;
  values.G1HeapRegionSize = sizes.region;
  values.ParallelGCThreads = sizes.workers;
  values.ConcGCThreads = sizes.concurrent_workers;
  return values;
}

std::vector<KnownOption> known_options() {
  // What programs ask in order to estimate the sizes of objects, or to learn the collector.
  std::vector<KnownOption> options = {
      {"UseCompressedOops", reference_bytes < sizeof(void*), OptionOrigin::kErgonomic},
      {"ObjectAlignmentInBytes", static_cast<jlong>(kObjectAlignment), OptionOrigin::kDefault},
      {"UseG1GC", !flags.UseSerialGC && !flags.UseParallelGC, OptionOrigin::kErgonomic}};
  const Flags defaults, values = flags_in_effect();
  for (const FlagInfo& flag : all_flags()) {
    OptionOrigin origin = flag.value_in(flags) != flag.value_in(defaults) ? OptionOrigin::kVmCreation
                          : flag.value_in(flags) != flag.value_in(values) ? OptionOrigin::kErgonomic
                                                                          : OptionOrigin::kDefault;
    std::visit(
        [&]<typename T>(T Flags::* member) {
          using Reported = std::conditional_t<std::is_same_v<T, size_t>, jlong, T>;
          options.push_back({std::string(flag.name), static_cast<Reported>(values.*member), origin});
        },
        flag.member);
  }
  return options;
}

VmOption describe_option(JNIEnv* env, const KnownOption& known) {
  VmOption option{};
  option.type = static_cast<OptionType>(known.value.index() + 1);
  option.origin = known.origin;
  if (const auto* truth = std::get_if<bool>(&known.value)) option.value.z = *truth;
  if (const auto* text = std::get_if<const char*>(&known.value)) option.value.l = make_string(env, *text ? *text : "");
  if (const auto* integer = std::get_if<jlong>(&known.value)) option.value.j = *integer;
  if (const auto* real = std::get_if<double>(&known.value)) option.value.d = *real;
  option.name = make_string(env, known.name.c_str());
  return option;
}

std::string name_at(JNIEnv* env, jobjectArray names, jint index) {
  jobject element = env->GetObjectArrayElement(names, index);
  std::string name;
  if (element) in_vm(env, [&](Thread&) { name = to_utf8(from_jni(element)); });
  return name;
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
      std::string name = name_at(env, names, i);
      match = std::find_if(known.begin(), known.end(), [&](const KnownOption& each) { return each.name == name; });
    }
    options[i] = match == known.end() ? VmOption{} : describe_option(env, *match);
    if (options[i].name) found++;
  }
  return env->ExceptionCheck() ? 0 : found;
}

}  // namespace weft::management
