# The libFuzzer targets, <binary dir>/fuzz_<target>, and their seeds. stress/fuzz-inputs builds and runs them under
# the sanitizers. A build without sanitizers gives each a short run, so that they keep working.

if(WEFT_SANITIZER AND NOT WEFT_SANITIZER MATCHES "fuzzer")
  return()
endif()

set(inputs "${PROJECT_SOURCE_DIR}/stress/fuzz/inputs")

# The parts of the VM under test and what they stand on, compiled again to record their coverage.
file(GLOB fuzzed_sources CONFIGURE_DEPENDS base/*.cpp objects/*.cpp runtime/classfile/*.cpp runtime/loading/jar_file.cpp
     runtime/launch/*option*.cpp runtime/launch/foreign_flag*.cpp gc/heap_sizes.cpp)
list(FILTER fuzzed_sources EXCLUDE REGEX "/(workers.*|code_cache|compiled_.*|method_profile|verifier|libverify).cpp$")
add_library(weft_fuzzed STATIC)
weft_add_sources(weft_fuzzed ${fuzzed_sources})
set_target_properties(weft_fuzzed PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(weft_fuzzed PUBLIC -fsanitize=fuzzer-no-link)
if(NOT WEFT_SANITIZER)
  target_compile_options(weft_fuzzed PUBLIC -O0)
endif()
target_link_libraries(weft_fuzzed PUBLIC fmt::fmt ZLIB::ZLIB)
target_link_options(weft_fuzzed PUBLIC -fsanitize=fuzzer)

add_library(weft_fuzzed_class OBJECT)
weft_add_sources(weft_fuzzed_class "${inputs}/fuzzed_class.cpp" "${inputs}/type_inference.cpp")
target_compile_definitions(weft_fuzzed_class PRIVATE WEFT_LIBVERIFY="${WEFT_HOST_JDK}/lib/libverify.so")
target_link_libraries(weft_fuzzed_class PUBLIC weft_fuzzed)
# libverify asks the dynamic linker for libjvm.so, and is given the fuzzer itself.
set(exports "${PROJECT_BINARY_DIR}/fuzzer.map")
file(CONFIGURE OUTPUT "${exports}" CONTENT "SUNWprivate_1.1 { global: JVM_*; jio_*; };")
target_link_options(weft_fuzzed_class PUBLIC "LINKER:-soname,libjvm.so,--version-script,${exports}"
                    LINKER:--export-dynamic,--undefined=JVM_GetClassNameUTF)

set(seeds "${PROJECT_BINARY_DIR}/seeds")
add_custom_command(
  OUTPUT "${seeds}/written"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${seeds}"
  COMMAND ${WEFT_HOST_JAVA} "${inputs}/Seeds.java" "${PROJECT_SOURCE_DIR}" "${classes}" "${seeds}"
  COMMAND "${CMAKE_COMMAND}" -E touch "${seeds}/written"
  DEPENDS "${inputs}/Seeds.java" "${classes}/compiled"
  COMMENT "Writing the fuzzers' seeds"
  VERBATIM)
add_custom_target(fuzz_seeds ALL DEPENDS "${seeds}/written")

foreach(target parser verifier jar flags)
  add_executable(fuzz_${target} "${inputs}/${target}.cpp")
  target_link_libraries(fuzz_${target} PRIVATE weft_fuzzed)
  add_test(NAME fuzz/inputs/${target}
           COMMAND "${PROJECT_SOURCE_DIR}/stress/fuzz-inputs" ${target} -runs=0)
  set_tests_properties(fuzz/inputs/${target} PROPERTIES LABELS fuzz TIMEOUT 300
                       ENVIRONMENT "WEFT_FUZZERS=${PROJECT_BINARY_DIR}")
endforeach()
target_link_libraries(fuzz_parser PRIVATE weft_fuzzed_class)
target_link_libraries(fuzz_verifier PRIVATE weft_fuzzed_class)
