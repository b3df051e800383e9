# Compiler and linker settings for every target.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "Weft needs clang 19 or later for guaranteed tail calls. Use a preset: cmake --preset release")
endif()

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Line tables are all that crash reports, sanitizers and profilers need. See WEFT_DEBUG_SOURCES for more.
set(CMAKE_CXX_FLAGS_DEBUG "-O1 -g1 -fno-omit-frame-pointer")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")

set(cxx_options
    -Wall -Wextra -Wthread-safety -Werror -Wno-invalid-offsetof -Wno-missing-designated-field-initializers
    -march=x86-64-v2 -fno-exceptions -fno-strict-aliasing -fno-plt -ffunction-sections -fdata-sections
    -ffp-contract=off -fno-math-errno) # Java's arithmetic rounds after every operation and has no errno.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>")

string(REGEX MATCH "^[0-9]+" clang_major "${CMAKE_CXX_COMPILER_VERSION}")
find_program(WEFT_LINKER NAMES ld.lld-${clang_major} ld.lld REQUIRED)
add_link_options("--ld-path=${WEFT_LINKER}" LINKER:--gc-sections LINKER:--as-needed LINKER:-z,noexecstack)

if(WEFT_SANITIZER)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${WEFT_SANITIZER};-fno-sanitize-recover=undefined>")
  add_link_options(-fsanitize=${WEFT_SANITIZER})
endif()

include_directories("${PROJECT_SOURCE_DIR}")
include_directories(SYSTEM "${WEFT_HOST_JDK}/include" "${WEFT_HOST_JDK}/include/linux")
