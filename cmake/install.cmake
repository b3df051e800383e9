# `cmake --install` and the packages, from what the target `weft` has built. See docs/install.md.
#
#   Component   Holds                                             Part of
#   home        Weft's own files                                  all
#   libraries   The shared libraries that a system may not have   cmake --install and the tarball
#   binding     The check of the prefix, and the links to a JDK   cmake --install
#   debian      What lies outside the home                        the .deb

if(WEFT_SANITIZER)
  return()
endif()

if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set(CMAKE_INSTALL_PREFIX /opt/weft CACHE PATH "The folder that becomes the home" FORCE)
endif()

# In a shared prefix such as ~/.local, links like lib/libzip.so would hide other programs' libraries.
install(CODE [[
  set(prefix "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
  execute_process(COMMAND ls -A -- "${prefix}" OUTPUT_VARIABLE entries ERROR_QUIET)
  if(NOT entries STREQUAL "" AND NOT EXISTS "${prefix}/.weft")
    message(FATAL_ERROR "The prefix becomes a JAVA_HOME, so it needs a folder of its own, such as ${prefix}/weft")
  endif()]] COMPONENT binding)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME home)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ
                                                WORLD_EXECUTE)
set(CMAKE_INSTALL_MESSAGE NEVER)
install(FILES "${WEFT_HOME}/.weft" DESTINATION .)
install(PROGRAMS ${WEFT_PROGRAMS} DESTINATION bin)
install(DIRECTORY "${WEFT_HOME}/lib/weft" DESTINATION lib)
install(TARGETS jvm DESTINATION lib/server)
install(TARGETS weft_malloc DESTINATION lib)
install(TARGETS weft weft_tbb weft_zydis RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin
        LIBRARY DESTINATION lib/weft)

# Line tables name the folders of the build. Symbols stay, for crash reports and profilers.
install(CODE "set(strip \"${CMAKE_STRIP}\")")
install(CODE [[
  foreach(installed ${CMAKE_INSTALL_MANIFEST_FILES})
    file(READ "$ENV{DESTDIR}${installed}" magic LIMIT 4 HEX)
    if(magic STREQUAL 7f454c46)
      execute_process(COMMAND "${strip}" --strip-debug "$ENV{DESTDIR}${installed}" COMMAND_ERROR_IS_FATAL ANY)
    endif()
  endforeach()]])

# Others' code that is compiled in or copied. Chart.js has its notice in the page that holds it.
foreach(package libcli11-dev libfmt-dev libjemalloc-dev libpugixml-dev libstdc++6 libtbb-dev libxbyak-dev libzydis-dev
        nlohmann-json3-dev zlib1g-dev)
  string(REGEX REPLACE "-dev$" "" name ${package})
  install(FILES /usr/share/doc/${package}/copyright DESTINATION licenses RENAME ${name}.txt)
endforeach()
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3 DESTINATION licenses)

install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/weft COMPONENT libraries
        PRE_EXCLUDE_REGEXES "^(ld-linux.*|libc|libm|libgcc_s|libstdc\\+\\+|libz)\\.so")

install(CODE "set(jdk [==[${WEFT_HOST_JDK}]==])" COMPONENT binding)
install(CODE [[
  if("$ENV{DESTDIR}" STREQUAL "")
    execute_process(COMMAND "${CMAKE_INSTALL_PREFIX}/bin/weft-bind" "${jdk}" COMMAND_ERROR_IS_FATAL ANY)
  endif()]] COMPONENT binding)

file(CREATE_LINK ../lib/jvm/weft/bin/weft "${PROJECT_BINARY_DIR}/weft-link" SYMBOLIC)
install(FILES "${PROJECT_BINARY_DIR}/weft-link" DESTINATION /usr/bin RENAME weft COMPONENT debian EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/packages.cmake")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_FILE_NAME weft-${PROJECT_VERSION}-linux-x64)
set(CPACK_WEFT_BINARY_DIR "${PROJECT_BINARY_DIR}")
if(WEFT_HAS_PACKED_RELOCATIONS) # dpkg-shlibdeps goes by symbols, and misses these.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36)")
endif()
include(CPack)

if(BUILD_TESTING)
  foreach(group tarball debian prefix)
    add_test(NAME install/${group} COMMAND "${PROJECT_SOURCE_DIR}/tests/install/check-install" "${PROJECT_BINARY_DIR}"
                                           "${WEFT_HOST_JDK}" ${group})
    set_tests_properties(install/${group} PROPERTIES LABELS install TIMEOUT 300 RESOURCE_LOCK install_manifest)
  endforeach()
endif()
