# One static library, weft_<layer>, for each folder, and one GoogleTest program, <layer>_tests, for each in tests/.

# A layer may include only those before it.
set(WEFT_LAYERS base memory_model objects threads gc sync jit runtime)

find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_library(WEFT_ZYDIS Zydis REQUIRED)
if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  enable_testing()
endif()

# ThreadSanitizer cannot see oneTBB's own synchronisation; base/workers.cpp tells it of each fork and join instead.
add_library(weft_tbb SHARED base/workers_tbb.cpp)
target_compile_options(weft_tbb PRIVATE -fno-sanitize=thread)
target_link_libraries(weft_tbb PUBLIC TBB::tbb)

set_source_files_properties(gc/pause_log.cpp runtime/launch/system_properties.cpp PROPERTIES
                            COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")

function(weft_add_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WEFT_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    file(RELATIVE_PATH relative "${PROJECT_SOURCE_DIR}" "${source}")
    cmake_path(GET relative PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
    if(WEFT_DEBUG_SOURCES AND relative MATCHES "${WEFT_DEBUG_SOURCES}")
      set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_OPTIONS -O0 -g)
    endif()
  endforeach()
endfunction()

set(lower fmt::fmt weft_tbb ZLIB::ZLIB)
set(WEFT_LIBRARIES "")
foreach(layer ${WEFT_LAYERS})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp ${layer}/*.S)
  list(FILTER sources EXCLUDE REGEX "/runtime/launcher/|/base/workers_tbb.cpp$")
  if(sources)
    add_library(weft_${layer} STATIC)
    weft_add_sources(weft_${layer} ${sources})
    target_link_libraries(weft_${layer} PUBLIC ${lower})
    set(lower weft_${layer})
    list(PREPEND WEFT_LIBRARIES weft_${layer})
  endif()

  file(GLOB_RECURSE tests CONFIGURE_DEPENDS tests/${layer}/*.cpp)
  if(tests AND BUILD_TESTING)
    add_executable(${layer}_tests)
    weft_add_sources(${layer}_tests ${tests})
    target_link_libraries(${layer}_tests PRIVATE ${lower} GTest::gtest_main)
    # The code under test is optimised in its own library; optimising the assertions only costs build time.
    target_compile_options(${layer}_tests PRIVATE -O0)
    add_test(NAME unit/${layer} COMMAND ${layer}_tests)
    set_tests_properties(unit/${layer} PROPERTIES LABELS unit TIMEOUT 600)
  endif()
endforeach()

# The checker tries every execution of a program.
set_source_files_properties(tests/memory_model/axiomatic_checker.cpp PROPERTIES COMPILE_OPTIONS -O2)

if(BUILD_TESTING AND WEFT_SANITIZER STREQUAL thread)
  add_test(NAME unit/weakened-orderings
           COMMAND "${PROJECT_SOURCE_DIR}/tests/weakened-orderings" "${PROJECT_BINARY_DIR}")
  set_tests_properties(unit/weakened-orderings PROPERTIES LABELS unit TIMEOUT 600)
endif()

if(BUILD_TESTING AND NOT WEFT_SANITIZER)
  foreach(model bias handshake monitor parker)
    set(folder "${PROJECT_SOURCE_DIR}/tests/protocols")
    add_test(NAME protocols/${model} COMMAND "${folder}/check" "${folder}/${model}.pml")
    set_tests_properties(protocols/${model} PROPERTIES ENVIRONMENT "CC=${CMAKE_C_COMPILER}" TIMEOUT 300)
  endforeach()
endif()

# GCC's libbacktrace names the native frames of a crash report. Its header lies among GCC's own, which must come last.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libbacktrace.a OUTPUT_VARIABLE backtrace
                OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET backtrace PARENT_PATH gcc_folder)
find_file(WEFT_BACKTRACE_HEADER backtrace.h HINTS "${gcc_folder}/include" REQUIRED)
cmake_path(GET WEFT_BACKTRACE_HEADER PARENT_PATH backtrace_include)
set_property(SOURCE runtime/launch/crash_report.cpp APPEND PROPERTY COMPILE_OPTIONS "-idirafter${backtrace_include}")
target_link_libraries(weft_runtime PUBLIC "${WEFT_ZYDIS}" backtrace)

# LLVM cannot lay out AddressSanitizer's fake frames in the handlers' calling convention.
if(WEFT_SANITIZER MATCHES "address")
  file(GLOB interpreter_sources runtime/interpreter/*.cpp)
  set_property(SOURCE ${interpreter_sources} APPEND PROPERTY COMPILE_OPTIONS -mllvm -asan-stack=0)
endif()
