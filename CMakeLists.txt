cmake_minimum_required(VERSION 3.25)
project(Weft VERSION 0.1.0 LANGUAGES C CXX ASM)

set(WEFT_SANITIZER "" CACHE STRING "What to pass to -fsanitize=, if anything")
set(WEFT_DEBUG_SOURCES "" CACHE STRING "Regular expression of the sources to build with -O0 -g, for a debugger")
option(WEFT_UNITY "Compile each folder as one translation unit, which makes a cold build much quicker" OFF)
option(BUILD_TESTING "Build the tests" ON)

include(cmake/host_jdk.cmake)
include(cmake/compiler.cmake)
include(cmake/layers.cmake)
include(cmake/jdk.cmake)
