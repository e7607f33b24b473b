# A project that takes smemsim in with FetchContent, and fails if that changes anything of its own.
cmake_minimum_required(VERSION 3.25)
project(parent LANGUAGES CXX)
enable_testing()

function(read_settings result)
  get_directory_property(compile_options COMPILE_OPTIONS)
  get_directory_property(link_options LINK_OPTIONS)
  set(${result} "type '${CMAKE_BUILD_TYPE}', standard '${CMAKE_CXX_STANDARD}', flags '${CMAKE_CXX_FLAGS}',
    options '${compile_options}' and '${link_options}', testing '${BUILD_TESTING}'" PARENT_SCOPE)
endfunction()

read_settings(before)
include(FetchContent)
FetchContent_Declare(smemsim GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(smemsim)
read_settings(after)
if(NOT after STREQUAL before)
  message(FATAL_ERROR "smemsim changed its parent from\n${before}\nto\n${after}")
endif()

add_executable(count_conflicts ${smemsim_SOURCE_DIR}/docs/examples/count_conflicts/count_conflicts.cpp)
target_link_libraries(count_conflicts PRIVATE smemsim::smemsim)
add_executable(platform ${smemsim_SOURCE_DIR}/docs/examples/platform/platform.cpp)
target_link_libraries(platform PRIVATE smemsim::systemc)
