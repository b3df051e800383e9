# What `weft pauses` needs beside its part of the command, and its tests.

set(pauses "${PROJECT_SOURCE_DIR}/stress/pauses")

# Optimised, unlike the rest of the command: it handles each event while the program is being measured.
file(GLOB analysis_sources CONFIGURE_DEPENDS "${pauses}/analysis/*.cpp")
add_library(pause_analysis STATIC)
weft_add_sources(pause_analysis ${analysis_sources})
target_link_libraries(pause_analysis PUBLIC weft_base)
target_link_libraries(weft PRIVATE pause_analysis)

weft_add_jar(load "${pauses}/load")

add_library(hiccup_meter MODULE "${pauses}/hiccup_meter.cpp")
# It is loaded into HotSpot too, which has no sanitizer's runtime.
target_compile_options(hiccup_meter PRIVATE -fno-sanitize=all)
target_link_options(hiccup_meter PRIVATE -fno-sanitize=all)
weft_place_in_home(hiccup_meter lib/weft)
add_dependencies(weft hiccup_meter)

# The page in one file, with a place for the report.
function(weft_assemble_page)
  find_file(WEFT_CHART_LIBRARY chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED DOC "Chart.js 3")
  find_file(WEFT_CHART_LICENCE copyright PATHS /usr/share/doc/libjs-chart.js REQUIRED NO_DEFAULT_PATH)
  set(SCRIPTS "")
  foreach(name elements.js charts.js page.js)
    file(READ "${pauses}/page/${name}" script)
    string(APPEND SCRIPTS "${script}")
  endforeach()
  file(READ "${pauses}/page/page.css" STYLE)
  file(READ "${WEFT_CHART_LIBRARY}" CHART_LIBRARY)
  file(READ "${WEFT_CHART_LICENCE}" CHART_LICENCE)
  string(REPLACE "<" "&lt;" CHART_LICENCE "${CHART_LICENCE}")
  configure_file("${pauses}/page/page.html.in" "${WEFT_HOME}/lib/weft/pauses.html" @ONLY)
  file(GLOB parts "${pauses}/page/*")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts} "${WEFT_CHART_LIBRARY}")
endfunction()
weft_assemble_page()

if(NOT BUILD_TESTING)
  return()
endif()

set(pauses_tests "${PROJECT_SOURCE_DIR}/tests/pauses")
file(GLOB analysis_tests CONFIGURE_DEPENDS "${pauses_tests}/*_test.cpp")
add_executable(pauses_tests)
weft_add_sources(pauses_tests ${analysis_tests})
target_link_libraries(pauses_tests PRIVATE pause_analysis GTest::gtest_main)
target_compile_options(pauses_tests PRIVATE -O0)
add_test(NAME unit/pauses COMMAND pauses_tests)
set_tests_properties(unit/pauses PROPERTIES LABELS unit TIMEOUT 600)

if(NOT WEFT_SANITIZER)
  set(subjects "${PROJECT_BINARY_DIR}/pauses-subjects")
  set(hdr_histogram /usr/share/java/hdrhistogram.jar)
  file(GLOB subject_sources CONFIGURE_DEPENDS "${pauses_tests}/*.java")
  add_library(planted_stall MODULE "${pauses_tests}/planted_stall.cpp")
  set_target_properties(planted_stall PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${subjects}")
  add_custom_command(
    OUTPUT "${subjects}/Subject.class"
    COMMAND "${WEFT_HOST_JDK}/bin/javac" -J-XX:TieredStopAtLevel=1 -Xlint:all,-restricted,-path -Werror
            -cp "${hdr_histogram}" -d "${subjects}" ${subject_sources}
    DEPENDS ${subject_sources}
    COMMENT "Compiling the subjects of weft pauses"
    VERBATIM)
  add_custom_target(pauses_subjects ALL DEPENDS planted_stall "${subjects}/Subject.class")
  foreach(group Load Program Failures HotSpot Page)
    string(TOLOWER ${group} name)
    add_test(NAME pauses/${name} COMMAND python3 -B "${pauses_tests}/test_command.py" ${group})
    set(variables "WEFT_HOME=${WEFT_HOME}" "HOTSPOT_HOME=${WEFT_HOST_JDK}" "SUBJECTS=${subjects}"
                  "HDR_HISTOGRAM=${hdr_histogram}")
    set_tests_properties(pauses/${name} PROPERTIES LABELS pauses TIMEOUT 600 ENVIRONMENT "${variables}")
  endforeach()
endif()
