# The jars in <home>/lib/weft.

# weft_add_jar(<name> <folder> [FOR <target>] [MAIN <class>] [OPTIONS <javac option>...] [DEPENDS <file>...])
# The target <name>_jar compiles the Java sources under the folder into <home>/lib/weft/<name>.jar, with the folder's
# other files as resources. Every warning of javac's linters is an error. It is built for `weft` by default.
function(weft_add_jar name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "FOR;MAIN" "OPTIONS;DEPENDS")
  list(TRANSFORM arg_MAIN PREPEND --main-class=)
  if(NOT arg_FOR)
    set(arg_FOR weft)
  endif()
  cmake_path(ABSOLUTE_PATH folder)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS "${folder}/*")
  set(jar "${WEFT_HOME}/lib/weft/${name}.jar")
  set(classes "${PROJECT_BINARY_DIR}/jars/${name}")
  set(sources ${inputs})
  list(FILTER sources INCLUDE REGEX "\\.java$")
  file(GLOB_RECURSE resources RELATIVE "${folder}" "${folder}/*")
  list(FILTER resources EXCLUDE REGEX "\\.java$")
  list(TRANSFORM resources PREPEND "-C;${folder};")
  set(brief_run -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)
  add_custom_command(
    OUTPUT "${jar}"
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${classes}"
    COMMAND "${WEFT_HOST_JDK}/bin/javac" ${brief_run} -g -Xlint:all -Xdoclint:all,-missing -Werror ${arg_OPTIONS}
            -d "${classes}" ${sources}
    COMMAND "${WEFT_HOST_JDK}/bin/jar" ${brief_run} --create --no-compress --file "${jar}" ${arg_MAIN}
            -C "${classes}" . ${resources}
    DEPENDS ${inputs} ${arg_DEPENDS}
    COMMENT "Building ${name}.jar"
    VERBATIM)
  add_custom_target(${name}_jar DEPENDS "${jar}")
  add_dependencies(${arg_FOR} ${name}_jar)
endfunction()
