// bin/java. The JDK's libjli does the work; this executable exists so that the process runs on jemalloc.

#include <jni.h>

#include <cstddef>

// The JDK ships no header for libjli.
extern "C" {

struct JliList {
  char** elements;
  size_t size;
  size_t capacity;
};

JliList* JLI_List_new(size_t capacity);
void JLI_List_add(JliList* list, char* element);
char* JLI_StringDup(const char* text);
void JLI_MemFree(void* memory);
void JLI_InitArgProcessing(jboolean has_built_in_arguments, jboolean disable_argument_files);
jboolean JLI_AddArgsFromEnvVar(JliList* arguments, const char* variable);
JliList* JLI_PreprocessArg(const char* argument, jboolean expand_source_option);
int JLI_Launch(int argc, char** argv, int built_in_count, const char** built_in, int class_path_count,
               const char** class_path, const char* full_version, const char* dot_version, const char* program_name,
               const char* launcher_name, jboolean has_built_in_arguments, jboolean expand_wildcards, jboolean javaw,
               jint unused);

}  // extern "C"

namespace {

// Appends the words of an @file, or else the argument itself.
void append_expanded(JliList* arguments, const char* argument) {
  JliList* words = JLI_PreprocessArg(argument, JNI_TRUE);
  if (!words) return JLI_List_add(arguments, JLI_StringDup(argument));
  for (size_t i = 0; i < words->size; i++) JLI_List_add(arguments, words->elements[i]);
  JLI_MemFree(static_cast<void*>(words->elements));
  JLI_MemFree(words);
}

}  // namespace

// At its usual size, setting up and freeing jemalloc's cache for a thread costs more than all the rest of a short one.
extern "C" {
[[gnu::visibility("default")]] const char* malloc_conf = "tcache_nslots_small_max:20";
}

#if __has_feature(address_sanitizer)
// The leak checker cannot see what Java objects point at, and a refused malloc is the VM's to report.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "detect_leaks=0:allocator_may_return_null=1";
}
#endif

int main(int argc, char** argv) {
  JLI_InitArgProcessing(JNI_FALSE, JNI_FALSE);
  JliList* arguments = JLI_List_new(argc + 1);
  JLI_List_add(arguments, JLI_StringDup(argv[0]));
  JLI_AddArgsFromEnvVar(arguments, "JDK_JAVA_OPTIONS");
  for (int i = 1; i < argc; i++) append_expanded(arguments, argv[i]);
  const int count = static_cast<int>(arguments->size);
  JLI_List_add(arguments, nullptr);
  return JLI_Launch(count, arguments->elements, 0, nullptr, 0, nullptr, WEFT_JAVA_VERSION, "0.0", "java", "openjdk",
                    JNI_FALSE, JNI_TRUE, JNI_FALSE, 0);
}
