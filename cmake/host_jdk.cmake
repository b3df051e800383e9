# Finds the JDK 25 whose class library Weft runs, and sets WEFT_HOST_JDK.
# `cmake -P cmake/host_jdk.cmake` prints its path, or nothing.

function(weft_find_host_jdk result)
  file(GLOB installed /usr/lib/jvm/* /usr/java/* /opt/java/*)
  set(from_conda "${CMAKE_CURRENT_LIST_DIR}/../.cache/openjdk/lib/jvm")
  foreach(home "$ENV{JAVA_HOME}" ${installed} "${from_conda}")
    # One of Weft's own homes is no host: it has no VM to run javac on until the build is done.
    if(EXISTS "${home}/release" AND EXISTS "${home}/include/jni.h" AND EXISTS "${home}/bin/javac"
       AND NOT EXISTS "${home}/.weft")
      file(STRINGS "${home}/release" version REGEX "^JAVA_VERSION=\"25[.\"]")
      if(version)
        file(REAL_PATH "${home}" home)
        set(${result} "${home}" PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
endfunction()

weft_find_host_jdk(found_jdk)
if(CMAKE_SCRIPT_MODE_FILE)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E echo "${found_jdk}")
elseif(NOT EXISTS "${WEFT_HOST_JDK}/release")
  if(NOT found_jdk)
    message(FATAL_ERROR "No JDK 25 was found. Set JAVA_HOME to one, or run ./dev build, which installs one.")
  endif()
  set(WEFT_HOST_JDK "${found_jdk}" CACHE PATH "The JDK 25 that supplies the class library" FORCE)
endif()
