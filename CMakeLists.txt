cmake_minimum_required(VERSION 3.25)
project(smemsim VERSION 1.0.0 LANGUAGES C CXX
  DESCRIPTION "Cycle-level simulator of GPU shared memory")

option(SMEMSIM_BUILD_TESTS "Build the tests and the benchmark" OFF)
option(SMEMSIM_FUZZ "Build the fuzzers among the tests; needs clang++" OFF)
option(SMEMSIM_PORTABLE "Build for any processor of this architecture, not for this one" OFF)
option(SMEMSIM_WERROR "Treat compiler warnings as errors" OFF)
set(SMEMSIM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(models)
add_subdirectory(src)

if(SMEMSIM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
