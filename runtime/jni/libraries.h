// Native libraries. Opening one can block on the disk and runs its constructors, but reaches no safepoint.
#pragma once

#include <string_view>

namespace weft {

// Opens lib<name>.so of the JDK image, such as "java" or "jimage", for good. Null on failure, and dlerror() says why.
// Each call asks the dynamic linker again, so keep the result.
void* open_jdk_library(std::string_view name);
// Null if `library` is null or does not define `symbol`.
void* find_library_symbol(void* library, const char* symbol);

template <typename Function>
Function* find_library_function(void* library, const char* symbol) {
  return reinterpret_cast<Function*>(find_library_symbol(library, symbol));
}

// libjava, opened at first use. The VM cannot start without it.
void* java_library();

bool is_supported_jni_version(int version);

}  // namespace weft
