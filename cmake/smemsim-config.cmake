# What find_package(smemsim) reads. It gives the targets smemsim::smemsim and smemsim::systemc.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(LibArchive)
find_dependency(PkgConfig)
find_dependency(tomlplusplus)
find_dependency(ZLIB)

include(${CMAKE_CURRENT_LIST_DIR}/systemc.cmake)
if(NOT SMEMSIM_SYSTEMC_FOUND)
  set(smemsim_FOUND FALSE)
  set(smemsim_NOT_FOUND_MESSAGE "smemsim needs SystemC, which pkg-config does not find.")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/smemsim-targets.cmake)
