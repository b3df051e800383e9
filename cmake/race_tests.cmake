# The tests of the race detector, in tests/races.

set(race_classes "${PROJECT_BINARY_DIR}/race_classes")
file(GLOB race_sources CONFIGURE_DEPENDS tests/races/cases/*.java)
add_custom_command(
  OUTPUT "${race_classes}/RacyWarmMethods.class"
  COMMAND "${WEFT_HOST_JDK}/bin/javac" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -g -Xlint:all -Werror
          -d "${race_classes}" ${race_sources}
  DEPENDS ${race_sources}
  COMMENT "Compiling the tests of the race detector"
  VERBATIM)
add_custom_target(race_tests ALL DEPENDS "${race_classes}/RacyWarmMethods.class")
add_dependencies(race_tests jdk)

if(NOT WEFT_SANITIZER)
  foreach(group interpreted compiled colored-interpreted colored-compiled reports)
    add_test(NAME races/${group}
             COMMAND "${PROJECT_SOURCE_DIR}/tests/races/check-races" "${WEFT_HOME}" "${race_classes}" ${group})
    set_tests_properties(races/${group} PROPERTIES LABELS races TIMEOUT 600)
  endforeach()
endif()
