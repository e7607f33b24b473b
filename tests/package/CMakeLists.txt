string(REPLACE "," "+" sanitizers "${SMEMSIM_SANITIZE}")
smemsim_test(package SOURCES package_test.cpp)
add_dependencies(package_test smemsim smemsim_api)
target_compile_definitions(package_test PRIVATE
  SMEMSIM_BUILD_DIR="${PROJECT_BINARY_DIR}"
  SMEMSIM_CMAKE="${CMAKE_COMMAND}"
  SMEMSIM_COMPILER="${CMAKE_CXX_COMPILER}"
  SMEMSIM_GENERATOR="${CMAKE_GENERATOR}"
  SMEMSIM_HAS_MPI=$<TARGET_EXISTS:smemsim_mpi>
  SMEMSIM_IS_RELEASE=$<CONFIG:Release>
  SMEMSIM_IS_SANITIZED=$<BOOL:${sanitizers}>)
