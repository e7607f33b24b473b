# The installed tree is relocatable: each part finds the others by a relative path.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS smemsim)
# So that it still finds a fmt or a SystemC that lies outside the system's folders.
set_target_properties(smemsim PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# The program looks here, whatever the system calls its folder of libraries.
cmake_path(SET SMEMSIM_MODULE_DIR NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/smemsim)
install(TARGETS smemsim_stand_in DESTINATION ${SMEMSIM_MODULE_DIR})
if(TARGET smemsim_mpi)
  install(TARGETS smemsim_mpi DESTINATION ${SMEMSIM_MODULE_DIR})
  set_target_properties(smemsim_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

install(DIRECTORY configs traces DESTINATION ${CMAKE_INSTALL_DATADIR}/smemsim)
install(DIRECTORY docs TYPE DOC PATTERN build EXCLUDE)
install(FILES README.md CONTRIBUTING.md TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/smemsim)
install(TARGETS smemsim_api smemsim_systemc EXPORT smemsim-targets FILE_SET HEADERS)
install(EXPORT smemsim-targets NAMESPACE smemsim:: DESTINATION ${package_dir})
write_basic_package_version_file(package/smemsim-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(cmake/smemsim-config.cmake.in package/smemsim-config.cmake @ONLY)
install(FILES cmake/systemc.cmake ${PROJECT_BINARY_DIR}/package/smemsim-config.cmake
  ${PROJECT_BINARY_DIR}/package/smemsim-config-version.cmake DESTINATION ${package_dir})
