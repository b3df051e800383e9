# Finds the JDK 25 that builds Weft and supplies the build tree's class library, and sets WEFT_HOST_JDK.
# `cmake -P cmake/host_jdk.cmake` prints its path, or nothing.

if(NOT EXISTS "${WEFT_HOST_JDK}/release")
  execute_process(COMMAND runtime/launcher/weft-bind --find .cache/openjdk/lib/jvm
                  WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}/.."
                  OUTPUT_VARIABLE found_jdk OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(CMAKE_SCRIPT_MODE_FILE)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E echo "${found_jdk}")
    return()
  elseif(NOT found_jdk)
    message(FATAL_ERROR "No JDK 25 was found. Set JAVA_HOME to one, or run ./dev build, which installs one.")
  endif()
  set(WEFT_HOST_JDK "${found_jdk}" CACHE PATH "The JDK 25 that supplies the class library" FORCE)
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${WEFT_HOST_JDK}/release")
