#pragma once

#include <string_view>

namespace weft {

#ifdef NDEBUG
inline constexpr bool kDebugBuild = false;
#else
inline constexpr bool kDebugBuild = true;
#endif

// Reports a fault of the VM itself and aborts. Never for anything that a Java program or its input can cause.
[[noreturn, gnu::cold]] void fatal(std::string_view message, const char* file = __builtin_FILE_NAME(),
                                   int line = __builtin_LINE());

}  // namespace weft

// Checked in every build.
#define WEFT_CHECK(condition) (__builtin_expect(!!(condition), 1) ? void() : ::weft::fatal("check failed: " #condition))
// Checked in debug and sanitizer builds.
#define WEFT_ASSERT(condition) (::weft::kDebugBuild ? WEFT_CHECK(condition) : void())
