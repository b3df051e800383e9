# What CPack reads before it makes each kind of package. install.cmake describes the components.

if(CPACK_GENERATOR STREQUAL DEB)
  set(second_component debian)
  set(CPACK_PACKAGING_INSTALL_PREFIX /usr/lib/jvm/weft)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Weft project")
  set(CPACK_DEBIAN_PACKAGE_SECTION java)
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Java virtual machine for multithreaded programs")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Runs the class library of a JDK 25. Its JAVA_HOME is /usr/lib/jvm/weft.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # Not a dependency: the JDK may be one that dpkg does not know.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openjdk-25-jdk-headless | java25-sdk-headless")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm triggers)
  list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND "${CMAKE_CURRENT_LIST_DIR}/debian/")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
else()
  set(second_component libraries)
endif()

set(CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_WEFT_BINARY_DIR}" Weft home /
                                 "${CPACK_WEFT_BINARY_DIR}" Weft ${second_component} /)
