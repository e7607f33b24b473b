find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests are many and short, so they compile without optimisation.
set(SMEMSIM_TEST_OPTIONS -O0)
smemsim_precompile(test OPTIONS ${SMEMSIM_TEST_OPTIONS} HEADERS <gmock/gmock.h> LINK GTest::gmock)

add_library(smemsim_testing STATIC common/main.cpp common/browser.cpp common/files.cpp common/program.cpp)
target_link_libraries(smemsim_testing PUBLIC smemsim_support GTest::gmock)
target_compile_definitions(smemsim_testing PRIVATE
  SMEMSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SMEMSIM_PROGRAM="${PROJECT_BINARY_DIR}/smemsim"
  SMEMSIM_TEST_CACHE="${PROJECT_BINARY_DIR}/cache")
target_compile_options(smemsim_testing PRIVATE ${SMEMSIM_TEST_OPTIONS})

add_library(smemsim_test_simulation STATIC common/listed_kernel.cpp common/simulation.cpp)
target_link_libraries(smemsim_test_simulation PUBLIC smemsim_frontend smemsim_sim)
target_compile_options(smemsim_test_simulation PRIVATE ${SMEMSIM_TEST_OPTIONS})

# smemsim_test(NAME SOURCES ... LINK ...) makes the executable NAME_test, one a folder. With PAGES, its
# suites with Page in their names are one test for CTest, so that they share one start of the browsers.
function(smemsim_test name)
  cmake_parse_arguments(ARG "PAGES" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name}_test ${ARG_SOURCES})
  # Ours comes first, since the SystemC library exports a main of its own.
  target_link_libraries(${name}_test PRIVATE smemsim_testing ${ARG_LINK})
  target_compile_options(${name}_test PRIVATE ${SMEMSIM_TEST_OPTIONS})
  smemsim_precompiled(${name}_test test)
  if(ARG_PAGES)
    set(others TEST_FILTER -*Page*.*)
    add_test(NAME ${name}.Pages COMMAND ${name}_test --gtest_filter=*Page*.*)
    set_tests_properties(${name}.Pages PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "is not on PATH")
  endif()
  gtest_discover_tests(${name}_test ${others} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
endfunction()

# Every folder with a CMakeLists.txt is a suite.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
