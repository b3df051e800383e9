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

include(cmake/litmus.cmake)
include(cmake/pauses.cmake)
