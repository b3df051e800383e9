# Adds the target NAME_tests, which compiles the Java files of a folder into NAME_classes in the build folder, and
# sets the variable NAME_classes to that. Any further arguments are for javac.
function(weft_add_test_classes name folder)
  set(classes "${PROJECT_BINARY_DIR}/${name}_classes")
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.java")
  add_custom_command(
    OUTPUT "${classes}/compiled"
    COMMAND "${WEFT_HOST_JDK}/bin/javac" -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -g -Xlint:all -Werror ${ARGN}
            -d "${classes}" ${sources}
    COMMAND "${CMAKE_COMMAND}" -E touch "${classes}/compiled"
    DEPENDS ${sources}
    COMMENT "Compiling ${folder}"
    VERBATIM)
  add_custom_target(${name}_tests ALL DEPENDS "${classes}/compiled")
  add_dependencies(${name}_tests jdk)
  set(${name}_classes "${classes}" PARENT_SCOPE)
endfunction()

# For each further argument, adds the test NAME/GROUP, which runs tests/NAME/check-NAME HOME CLASSES GROUP.
function(weft_add_test_groups name classes)
  foreach(group ${ARGN})
    add_test(NAME ${name}/${group}
             COMMAND "${PROJECT_SOURCE_DIR}/tests/${name}/check-${name}" "${WEFT_HOME}" "${classes}" ${group})
    set_tests_properties(${name}/${group} PROPERTIES LABELS ${name} TIMEOUT 600)
  endforeach()
endfunction()
