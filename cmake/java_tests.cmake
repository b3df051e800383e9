# The tests that run Java programs on <binary dir>/jdk. docs/testing.md describes them.

set(harness "${PROJECT_SOURCE_DIR}/tests/harness")
set(classes "${PROJECT_BINARY_DIR}/classes")

set(mode_default "")
set(mode_interpreter -Xint)
set(mode_eager -Xbatch -XX:CompileThreshold=20 -XX:FullCompileFactor=5)
set(mode_guards -Xbatch -XX:CompileThreshold=20 -XX:-TieredCompilation -XX:DeoptimizeAtGuards=100)
set(mode_stress -XX:StressMoveInterval=1000 -XX:+VerifyAfterGC)
set(mode_cycles -XX:+StressConcurrentCycles -XX:+VerifyMarking)
set(mode_deoptimize ${mode_eager} -XX:StressDeoptimizeInterval=997)
set(mode_colored -XX:+UseZGC ${mode_cycles} -XX:CompileThreshold=50)
set(mode_tsan -Xint)
set(mode_tsan_colored -Xint -XX:+UseZGC -XX:+StressConcurrentCycles)

# The words after "// <key>:" in a program's comments, or else the remaining arguments.
function(weft_read_setting result source key)
  file(STRINGS "${source}" lines REGEX "^// ${key}:")
  list(TRANSFORM lines REPLACE "^// ${key}:" "")
  list(JOIN lines " " text)
  separate_arguments(words UNIX_COMMAND "${text}")
  if(NOT lines)
    set(words ${ARGN})
  endif()
  set(${result} ${words} PARENT_SCOPE)
endfunction()

function(weft_add_java_test source)
  cmake_path(GET source STEM name)
  cmake_path(REPLACE_EXTENSION source .expected OUTPUT_VARIABLE expected)
  weft_read_setting(flags "${source}" flags)
  weft_read_setting(modes "${source}" modes default interpreter eager cycles colored)
  weft_read_setting(timeout "${source}" timeout 120)
  weft_read_setting(status "${source}" status 0)
  if(WEFT_SANITIZER)
    list(FILTER modes INCLUDE REGEX "^tsan")
    math(EXPR timeout "${timeout} * 3")
  else()
    list(FILTER modes EXCLUDE REGEX "^tsan")
  endif()

  cmake_path(REPLACE_EXTENSION source .cpp OUTPUT_VARIABLE native_source)
  if(native_source IN_LIST native_sources)
    add_library(${name} MODULE "${native_source}")
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/native")
    add_dependencies(java_tests ${name})
    list(APPEND flags "-Djava.library.path=${PROJECT_BINARY_DIR}/native" --enable-native-access=ALL-UNNAMED)
  endif()

  foreach(mode ${modes})
    if(NOT DEFINED mode_${mode})
      message(FATAL_ERROR "${source} names an unknown mode: ${mode}")
    endif()
    add_test(NAME java/${name}/${mode}
             COMMAND "${harness}/run-program" ${status} "${expected}"
                     "${WEFT_HOME}/bin/java" -ea ${mode_${mode}} ${flags} -cp "${classes}/${name}" ${name})
    set_tests_properties(java/${name}/${mode} PROPERTIES LABELS "java;${mode}" TIMEOUT ${timeout})
  endforeach()
endfunction()

file(GLOB_RECURSE programs CONFIGURE_DEPENDS tests/java/*.java examples/*.java stress/RandomMutator.java)
file(GLOB_RECURSE native_sources CONFIGURE_DEPENDS tests/java/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${programs})
set(subjects "${PROJECT_SOURCE_DIR}/tests/launch/Subject.java" "${PROJECT_SOURCE_DIR}/tests/snapshot/Probes.java")
add_custom_command(
  OUTPUT "${classes}/compiled"
  COMMAND ${WEFT_HOST_JAVA} "${harness}/CompileEach.java" "${classes}" ${programs} ${subjects}
  COMMAND "${CMAKE_COMMAND}" -E touch "${classes}/compiled"
  DEPENDS ${programs} ${subjects} "${harness}/CompileEach.java"
  COMMENT "Compiling the Java tests"
  VERBATIM)
add_custom_target(java_tests ALL DEPENDS "${classes}/compiled")
add_dependencies(java_tests jdk)
foreach(program ${programs})
  weft_add_java_test("${program}")
endforeach()

if(NOT WEFT_SANITIZER)
  add_test(NAME launch/exports COMMAND "${harness}/check-exports" "${WEFT_HOME}")
  set(fuzz "${PROJECT_SOURCE_DIR}/stress/fuzz-compiler" "--home=${WEFT_HOME}" "--out=${PROJECT_BINARY_DIR}/fuzz")
  add_test(NAME fuzz/g1 COMMAND ${fuzz} --count=80)
  add_test(NAME fuzz/colored COMMAND ${fuzz} --first=81 --count=40 --modes=tiered --flags=-XX:+UseZGC)
  set_tests_properties(fuzz/g1 fuzz/colored PROPERTIES LABELS fuzz TIMEOUT 600
                       ENVIRONMENT "HOTSPOT_HOME=${WEFT_HOST_JDK}")
  set(soak "${PROJECT_SOURCE_DIR}/stress/run-soak")
  add_test(NAME soak/g1 COMMAND "${soak}" "--home=${WEFT_HOME}" --seconds=2)
  add_test(NAME soak/colored COMMAND "${soak}" "--home=${WEFT_HOME}" --seconds=2 --flags=-XX:+UseZGC)
  add_test(NAME soak/verdict COMMAND "${soak}" --check-verdict)
  set_tests_properties(soak/g1 soak/colored soak/verdict PROPERTIES LABELS soak TIMEOUT 600)
  add_executable(embedder tests/launch/embedder.cpp)
  add_dependencies(java_tests embedder)
  add_test(NAME launch/embedding COMMAND embedder "${WEFT_HOME}/lib/server/libjvm.so")
  add_test(NAME launch/embedding-exit COMMAND embedder "${WEFT_HOME}/lib/server/libjvm.so" exit)
  add_test(NAME launch/embedding-abort COMMAND embedder "${WEFT_HOME}/lib/server/libjvm.so" abort)
  set_tests_properties(launch/embedding launch/embedding-exit launch/embedding-abort
                       PROPERTIES LABELS launch TIMEOUT 60)
  foreach(group classes options environment logging signals tools)
    add_test(NAME launch/${group}
             COMMAND "${PROJECT_SOURCE_DIR}/tests/launch/check-launch" "${WEFT_HOME}" "${classes}/Subject" ${group})
    set_tests_properties(launch/${group} PROPERTIES LABELS launch TIMEOUT 600)
  endforeach()
  foreach(group options files runs)
    add_test(NAME snapshot/${group}
             COMMAND "${PROJECT_SOURCE_DIR}/tests/snapshot/check-snapshot" "${WEFT_HOME}" "${classes}/Probes" ${group})
    set_tests_properties(snapshot/${group} PROPERTIES LABELS snapshot TIMEOUT 600)
  endforeach()
  foreach(group effects table scripts)
    add_test(NAME launch/flags-${group}
             COMMAND "${PROJECT_SOURCE_DIR}/tests/launch/check-flags" "${WEFT_HOME}" "${classes}/Subject" ${group})
    set_tests_properties(launch/flags-${group} PROPERTIES LABELS launch TIMEOUT 600
                         ENVIRONMENT "HOTSPOT_HOME=${WEFT_HOST_JDK}")
  endforeach()
endif()
