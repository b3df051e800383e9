# The Java parts of `weft litmus`: its runner and annotations, the result classes, and the catalogue with its sources.

# UnsafeHolder's purpose is to name sun.misc.Unsafe, against which javac has a warning that cannot be suppressed.
weft_add_jar(litmus stress/litmus OPTIONS -XDignore.symbol.file --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
             --add-exports java.base/jdk.internal.vm.annotation=ALL-UNNAMED)

set(bundle "${WEFT_HOME}/lib/weft")
set(generators "${PROJECT_SOURCE_DIR}/stress/generators")
add_custom_command(
  OUTPUT "${bundle}/litmus-results.jar"
  COMMAND ${WEFT_HOST_JAVA} "${generators}/WriteResults.java" "${bundle}/litmus-results.jar"
  DEPENDS "${generators}/WriteResults.java"
  COMMENT "Building litmus-results.jar"
  VERBATIM)

set(catalogue_classes "${PROJECT_BINARY_DIR}/jars/litmus-catalogue")
file(GLOB_RECURSE catalogue_inputs CONFIGURE_DEPENDS stress/catalogue/* stress/litmus/org/*)
add_custom_command(
  OUTPUT "${bundle}/litmus-catalogue.jar"
  COMMAND "${CMAKE_COMMAND}" -E rm -rf "${bundle}/catalogue" "${catalogue_classes}"
  COMMAND ${WEFT_HOST_JAVA} "${generators}/WriteCatalogue.java" "${PROJECT_SOURCE_DIR}/stress/catalogue"
          "${bundle}/catalogue" "${catalogue_classes}" "${bundle}/litmus-catalogue.jar"
          "${bundle}/litmus.jar:${bundle}/litmus-results.jar"
  DEPENDS "${generators}/WriteCatalogue.java" ${catalogue_inputs} "${bundle}/litmus-results.jar"
  COMMENT "Building litmus-catalogue.jar"
  VERBATIM)
add_custom_target(litmus_catalogue DEPENDS "${bundle}/litmus-catalogue.jar")
add_dependencies(litmus_catalogue litmus_jar)
add_dependencies(weft litmus_catalogue)

if(BUILD_TESTING AND NOT WEFT_SANITIZER)
  foreach(group Inputs Hardware Model Catalogue Search Jcstress)
    add_test(NAME litmus/${group} COMMAND "${PROJECT_SOURCE_DIR}/tests/litmus/check-litmus" "${WEFT_HOME}" ${group})
    set_tests_properties(litmus/${group} PROPERTIES LABELS litmus TIMEOUT 600)
  endforeach()
endif()
