// bin/java, and the launcher of each tool. The JDK's libjli does the work, once the home is known to have a JDK.

#include <dlfcn.h>
#include <jni.h>

#include <cstddef>
#include <cstring>
#include <iterator>

#include "runtime/launcher/bound_home.h"
#include "runtime/launcher/tools.h"

namespace weft {
namespace {

// The JDK ships no header for libjli.
struct JliList {
  const char** elements;
  size_t size;
  size_t capacity;
};
using ListNew = JliList*(size_t capacity);
using ListAdd = void(JliList* list, const char* element);
using InitArgProcessing = void(jboolean has_built_in_arguments, jboolean disable_argument_files);
using AddArgsFromEnvVar = jboolean(JliList* arguments, const char* variable);
using PreprocessArg = JliList*(const char* argument, jboolean expand_source_option);
using Launch = int(int argc, const char** argv, int built_in_count, const char** built_in, int class_path_count,
                   const char** class_path, const char* full_version, const char* dot_version, const char* program_name,
                   const char* launcher_name, jboolean has_built_in_arguments, jboolean expand_wildcards,
                   jboolean javaw, jint unused);

class Jli {
 public:
  // With the folder spelled as in this executable's RPATH, the dynamic linker surveys it only once.
  explicit Jli(const char* home)
      : library_(checked(dlopen(format_text("%s/bin/../lib/libjli.so", home), RTLD_LAZY | RTLD_GLOBAL))) {}

  template <typename Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(checked(dlsym(library_, name)));
  }

 private:
  static void* checked(void* found) {
    if (!found) fail_launch(format_text("cannot load the JDK's launcher: %s", dlerror()));
    return found;
  }

  void* library_;
};

// With JDK_JAVA_OPTIONS and the words of each @file, which libjli leaves to a tool.
JliList* expand_arguments(const Jli& jli, int argc, char** argv, bool is_tool) {
  auto* add = jli.find<ListAdd>("JLI_List_add");
  auto* expand = jli.find<PreprocessArg>("JLI_PreprocessArg");
  jli.find<InitArgProcessing>("JLI_InitArgProcessing")(is_tool, is_tool);
  JliList* arguments = jli.find<ListNew>("JLI_List_new")(argc + 1);
  add(arguments, argv[0]);
  jli.find<AddArgsFromEnvVar>("JLI_AddArgsFromEnvVar")(arguments, "JDK_JAVA_OPTIONS");
  for (int i = 1; i < argc; i++) {
    if (const JliList* words = expand(argv[i], JNI_TRUE)) {
      for (size_t word = 0; word < words->size; word++) add(arguments, words->elements[word]);
    } else {
      add(arguments, format_text("%s", argv[i]));  // libjli may write to it, and `ps` shows the original.
    }
  }
  add(arguments, nullptr);
  return arguments;
}

const char* with_paths(const char* option, const BoundHome& home) {
  const char* mark = strchr(option, '<');
  if (!mark) return option;
  const char* path = strcmp(mark, "<jdk>") == 0 ? bound_jdk(home) : home.path;
  return format_text("%.*s%s%s", static_cast<int>(mark - option), option, path, strchr(mark, '>') + 1);
}

int launch(int argc, char** argv) {
  const BoundHome home = enter_bound_home(argv);
  const char* built_in[std::size(kTools[0].options) + 3];
  int built_in_count = 0;
  for (const Tool& tool : kTools) {
    if (tool.name != home.program) continue;
    for (const char* option : tool.options) {
      if (option) built_in[built_in_count++] = with_paths(option, home);
    }
    for (const char* word : {"-J-Xms8m", "-m", tool.main_class}) built_in[built_in_count++] = word;
  }
  const bool is_tool = built_in_count > 0;

  const Jli jli(home.path);
  const JliList* arguments = expand_arguments(jli, argc, argv, is_tool);
  return jli.find<Launch>("JLI_Launch")(static_cast<int>(arguments->size - 1), arguments->elements, built_in_count,
                                        built_in, 0, nullptr, home.jdk_version, "0.0", home.program, "openjdk", is_tool,
                                        JNI_TRUE, JNI_FALSE, 0);
}

}  // namespace
}  // namespace weft

#if __has_feature(address_sanitizer)
// The leak checker cannot see what Java objects point at, and a refused malloc is the VM's to report.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "detect_leaks=0:allocator_may_return_null=1";
}
#endif

int main(int argc, char** argv) { return weft::launch(argc, argv); }
