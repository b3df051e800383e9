# The target `jdk`: a JAVA_HOME in <binary dir>/jdk with Weft's VM and launcher, and the host JDK's class library.

set(WEFT_HOME "${PROJECT_BINARY_DIR}/jdk")
# Runs the short programs that build things.
set(WEFT_HOST_JAVA "${WEFT_HOST_JDK}/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC)

file(CONFIGURE OUTPUT empty.cpp CONTENT "") # CMake wants a source.
add_library(jvm SHARED "${PROJECT_BINARY_DIR}/empty.cpp")
# Builtins register from static constructors, which nothing refers to.
target_link_libraries(jvm PRIVATE -Wl,--whole-archive ${WEFT_LIBRARIES} -Wl,--no-whole-archive)
set(version_script "${CMAKE_CURRENT_LIST_DIR}/libjvm.map")
target_link_options(jvm PRIVATE "LINKER:--version-script=${version_script}" LINKER:-Bsymbolic LINKER:-z,now)
set_target_properties(jvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${WEFT_HOME}/lib/server"
                                     LINK_DEPENDS "${version_script}")
if(NOT WEFT_SANITIZER) # A sanitizer's runtime is in the launcher.
  target_link_options(jvm PRIVATE LINKER:-z,defs)
endif()

# Packed relocations load faster, but need glibc 2.36.
include(CheckSymbolExists)
check_symbol_exists(DT_RELR elf.h WEFT_HAS_PACKED_RELOCATIONS)
if(WEFT_HAS_PACKED_RELOCATIONS)
  target_link_options(jvm PRIVATE LINKER:-z,pack-relative-relocs)
endif()

add_executable(java runtime/launcher/main.cpp)
target_link_libraries(java PRIVATE "${WEFT_HOST_JDK}/lib/libjli.so")
# RPATH, unlike RUNPATH, outranks LD_LIBRARY_PATH, which may name another JDK.
target_link_options(java PRIVATE LINKER:--disable-new-dtags)
set_target_properties(java PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${WEFT_HOME}/bin"
                                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../lib")
file(STRINGS "${WEFT_HOST_JDK}/release" host_version REGEX "^JAVA_VERSION=")
string(REPLACE "JAVA_VERSION=" "" host_version "${host_version}")
target_compile_definitions(java PRIVATE "WEFT_JAVA_VERSION=${host_version}")
if(NOT WEFT_SANITIZER)
  # A library that is loaded late cannot bring jemalloc: its thread-local storage does not fit.
  find_library(WEFT_JEMALLOC jemalloc REQUIRED)
  target_link_libraries(java PRIVATE -Wl,--no-as-needed "${WEFT_JEMALLOC}" -Wl,--as-needed)
endif()

add_custom_command(
  OUTPUT "${WEFT_HOME}/.weft"
  COMMAND "${CMAKE_COMMAND}" "-DHOST=${WEFT_HOST_JDK}" "-DHOME=${WEFT_HOME}" "-DSANITIZER=${WEFT_SANITIZER}"
          -P "${CMAKE_CURRENT_LIST_DIR}/lay_out_home.cmake"
  DEPENDS "${CMAKE_CURRENT_LIST_DIR}/lay_out_home.cmake" "${WEFT_HOST_JDK}/release"
  COMMENT "Laying out the JDK home"
  VERBATIM)
add_custom_target(jdk ALL DEPENDS jvm java "${WEFT_HOME}/.weft")
