# The tests of `weft explore`, in tests/explore.

if(WEFT_SANITIZER)
  return()
endif()

set(explore_classes "${PROJECT_BINARY_DIR}/explore_classes")
file(GLOB explore_sources CONFIGURE_DEPENDS tests/explore/cases/*.java)
add_custom_command(
  OUTPUT "${explore_classes}/Troubles.class"
  COMMAND "${WEFT_HOST_JDK}/bin/javac" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -g -Xlint:all -Werror
          -d "${explore_classes}" ${explore_sources}
  DEPENDS ${explore_sources}
  COMMENT "Compiling the tests of weft explore"
  VERBATIM)
add_custom_target(explore_tests ALL DEPENDS "${explore_classes}/Troubles.class")
add_dependencies(explore_tests weft)

foreach(group RareBugs Abilities Command)
  add_test(NAME explore/${group}
           COMMAND "${PROJECT_SOURCE_DIR}/tests/explore/check-explore" "${WEFT_HOME}" "${explore_classes}" ${group})
  set_tests_properties(explore/${group} PROPERTIES LABELS explore TIMEOUT 600)
endforeach()
