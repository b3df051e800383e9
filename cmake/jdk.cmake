# The target `jdk`: a JAVA_HOME in <binary dir>/jdk with Weft's VM and launchers, bound to the host JDK.
# docs/install.md gives the reasons for what is linked in and what is loaded late.

set(WEFT_HOME "${PROJECT_BINARY_DIR}/jdk")
# Runs the short programs that build things.
set(WEFT_HOST_JAVA "${WEFT_HOST_JDK}/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC)
set(launcher "${PROJECT_SOURCE_DIR}/runtime/launcher")

# Packed relocations load faster, but need glibc 2.36.
include(CheckSymbolExists)
check_symbol_exists(DT_RELR elf.h WEFT_HAS_PACKED_RELOCATIONS)

# Builds the target into a folder of the home. A remaining argument is where it looks for libraries, seen from there.
function(weft_place_in_home target folder)
  list(TRANSFORM ARGN PREPEND "$ORIGIN/")
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${WEFT_HOME}/${folder}"
                                             LIBRARY_OUTPUT_DIRECTORY "${WEFT_HOME}/${folder}"
                                             BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${ARGN}")
  # RPATH, unlike RUNPATH, outranks LD_LIBRARY_PATH, which may name another JDK.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags LINKER:-z,now
                      $<$<BOOL:${WEFT_HAS_PACKED_RELOCATIONS}>:LINKER:-z,pack-relative-relocs>)
endfunction()

add_library(jvm SHARED "${launcher}/libjvm/late_libraries.cpp" "${launcher}/libjvm/static_fmt.cpp")
weft_place_in_home(jvm lib/server)
# Builtins register from static constructors, which nothing refers to.
target_link_libraries(jvm PRIVATE -Wl,--whole-archive ${WEFT_LIBRARIES} -Wl,--no-whole-archive -l:libz.a)
set(version_script "${CMAKE_CURRENT_LIST_DIR}/libjvm.map")
target_link_options(jvm PRIVATE "LINKER:--version-script=${version_script}" LINKER:-Bsymbolic LINKER:--build-id)
# What a start runs lies together, on few pages.
set(function_order "${CMAKE_CURRENT_LIST_DIR}/libjvm.order")
target_link_options(jvm PRIVATE "LINKER:--symbol-ordering-file=${function_order}" LINKER:--no-warn-symbol-ordering
                    LINKER:-z,keep-text-section-prefix)
set_target_properties(jvm PROPERTIES LINK_DEPENDS "${version_script};${function_order}")
if(NOT WEFT_SANITIZER) # A sanitizer's runtime is in the launcher, and replaces parts of the shared C++ library.
  target_link_options(jvm PRIVATE LINKER:-z,defs -static-libstdc++ -static-libgcc)
endif()

# The libraries that the VM loads late. That of Zydis only names the version that Weft was built for.
file(CONFIGURE OUTPUT empty.cpp CONTENT "") # CMake wants a source.
add_library(weft_zydis MODULE "${PROJECT_BINARY_DIR}/empty.cpp")
target_link_libraries(weft_zydis PRIVATE -Wl,--no-as-needed "${WEFT_ZYDIS}" -Wl,--as-needed)
weft_place_in_home(weft_zydis lib/weft .)
weft_place_in_home(weft_tbb lib/weft .)

add_library(bound_home OBJECT "${launcher}/bound_home.cpp")
add_executable(java "${launcher}/main.cpp")
target_link_libraries(java PRIVATE bound_home)
weft_place_in_home(java bin ../lib)
set(WEFT_PROGRAMS "${WEFT_HOME}/bin/java" "${WEFT_HOME}/bin/weft-bind")

# A sanitized launcher is too large to copy for each tool; there, run a tool as `java -m`.
if(NOT WEFT_SANITIZER)
  # A library that is loaded late cannot bring jemalloc: its thread-local storage does not fit. Nor can it be part of
  # the launcher, whose free() would then be given memory from an allocator in LD_PRELOAD.
  add_library(weft_malloc SHARED "${launcher}/malloc_options.cpp")
  target_link_libraries(weft_malloc PRIVATE -l:libjemalloc_pic.a)
  target_link_options(weft_malloc PRIVATE LINKER:--undefined=malloc LINKER:-Bsymbolic LINKER:-z,defs -static-libgcc)
  weft_place_in_home(weft_malloc lib)
  target_link_libraries(java PRIVATE -Wl,--no-as-needed weft_malloc -Wl,--as-needed)

  # Copies, since a launcher knows which tool it is from its real name.
  file(STRINGS "${launcher}/tools.h" tools REGEX "^    {\"")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${launcher}/tools.h")
  list(TRANSFORM tools REPLACE "^    {\"([a-z]+)\".*" "${WEFT_HOME}/bin/\\1")
  list(APPEND WEFT_PROGRAMS ${tools})
  foreach(tool ${tools})
    add_custom_command(TARGET java POST_BUILD COMMAND cp --remove-destination $<TARGET_FILE:java> "${tool}" VERBATIM)
  endforeach()
endif()

configure_file("${launcher}/weft-bind" "${WEFT_HOME}/bin/weft-bind" COPYONLY)
file(CONFIGURE OUTPUT "${WEFT_HOME}/.weft" CONTENT "This home runs Weft. bin/weft-bind chooses its JDK.\n")
add_custom_command(
  OUTPUT "${WEFT_HOME}/.binding"
  COMMAND "${WEFT_HOME}/bin/weft-bind" "${WEFT_HOST_JDK}"
  DEPENDS jvm java weft_zydis "${WEFT_HOME}/bin/weft-bind" "${WEFT_HOST_JDK}/lib/modules"
          "${WEFT_HOME}/lib/weft/training.jar"
  COMMENT "Binding the home to its JDK"
  VERBATIM)
add_custom_target(jdk ALL DEPENDS "${WEFT_HOME}/.binding")
weft_add_jar(training runtime/snapshot/training FOR jdk MAIN weft.snapshot.Training)
weft_add_jar(jshell runtime/launcher/jshell FOR jdk)
