# The target `weft`: the command <home>/bin/weft, and the jars in <home>/lib/weft that it runs.

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS stress/command/*.cpp)
add_executable(weft)
weft_add_sources(weft ${command_sources})
target_link_libraries(weft PRIVATE bound_home weft_base CLI11::CLI11 nlohmann_json::nlohmann_json pugixml::pugixml)
# The command mostly waits for VMs; optimising its libraries' templates would only cost build time.
target_compile_options(weft PRIVATE -fexceptions -O0)
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
weft_place_in_home(weft bin ../lib/weft)
add_dependencies(weft jdk)
if(WEFT_SANITIZER)
  set_target_properties(weft PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# weft_add_jar(<name> <folder> [OPTIONS <javac option>...] [DEPENDS <file>...])
# The target <name>_jar compiles the Java sources under the folder into <home>/lib/weft/<name>.jar, with the folder's
# other files as resources. Every warning of javac's linters is an error.
function(weft_add_jar name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "OPTIONS;DEPENDS")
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
    COMMAND "${WEFT_HOST_JDK}/bin/jar" ${brief_run} --create --no-compress --file "${jar}" -C "${classes}" .
            ${resources}
    DEPENDS ${inputs} ${arg_DEPENDS}
    COMMENT "Building ${name}.jar"
    VERBATIM)
  add_custom_target(${name}_jar DEPENDS "${jar}")
  add_dependencies(weft ${name}_jar)
endfunction()

weft_add_jar(jshell runtime/launcher/jshell)
add_dependencies(jdk jshell_jar)

include(cmake/litmus.cmake)
include(cmake/pauses.cmake)
