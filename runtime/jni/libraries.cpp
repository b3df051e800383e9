#include "runtime/jni/libraries.h"

#include <dlfcn.h>

#include <cfenv>

#include "runtime/jni/entry.h"
#include "runtime/launch/arguments.h"
#include "runtime/support/exceptions.h"

namespace weft {

void* open_jdk_library(std::string_view name) {
  return dlopen(fmt::format("{}/lib/lib{}.so", arguments().java_home, name).c_str(), RTLD_LAZY);
}

void* find_library_symbol(void* library, const char* symbol) { return library ? dlsym(library, symbol) : nullptr; }

void* java_library() {
  static void* const library = [] {
    void* opened = open_jdk_library("java");
    if (!opened) fail_initialization(fmt::format("Unable to load native library: {}", dlerror()));
    return opened;
  }();
  return library;
}

bool is_supported_jni_version(int version) {
  switch (version) {
    case JNI_VERSION_1_1:
    case JNI_VERSION_1_2:
    case JNI_VERSION_1_4:
    case JNI_VERSION_1_6:
    case JNI_VERSION_1_8:
    case JNI_VERSION_9:
    case JNI_VERSION_10:
    case JNI_VERSION_19:
    case JNI_VERSION_20:
    case JNI_VERSION_21:
    case JNI_VERSION_24: return true;
    default: return false;
  }
}

JVM_EXPORT void* JVM_LoadLibrary(const char* path, jboolean throw_on_failure) {
  // A library that was built with -ffast-math turns subnormal numbers off as it loads.
  std::fenv_t arithmetic;
  std::fegetenv(&arithmetic);
  void* library = dlopen(path, RTLD_LAZY);
  std::fesetenv(&arithmetic);
  if (!library && throw_on_failure) {
    std::string message = fmt::format("{}: {}", path, dlerror());
    in_vm(env_of(*Thread::current()),
          [&](Thread& self) -> Result<> { return throw_message(self, kUnsatisfiedLinkError, message); });
  }
  return library;
}

JVM_EXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }

JVM_EXPORT void* JVM_FindLibraryEntry(void* library, const char* symbol) { return dlsym(library, symbol); }

JVM_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return is_supported_jni_version(version); }

JVM_EXPORT void* JVM_LoadZipLibrary() { return open_jdk_library("zip"); }

}  // namespace weft
