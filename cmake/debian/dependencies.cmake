# CPack runs this on the staged tree. Its own use of dpkg-shlibdeps would make MPI, which only the optional
# module needs, a hard dependency.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

find_program(shlibdeps dpkg-shlibdeps)
if(NOT shlibdeps)
  message(FATAL_ERROR "A .deb needs dpkg-shlibdeps to find its dependencies; install dpkg-dev")
endif()

file(GLOB_RECURSE program ${CPACK_TEMPORARY_DIRECTORY}/*/smemsim)
file(GLOB_RECURSE module ${CPACK_TEMPORARY_DIRECTORY}/*.so)
file(WRITE ${CPACK_TOPLEVEL_DIRECTORY}/debian/control "")
execute_process(COMMAND ${shlibdeps} -O -dDepends ${program} -dRecommends ${module}
  WORKING_DIRECTORY ${CPACK_TOPLEVEL_DIRECTORY} OUTPUT_VARIABLE fields COMMAND_ERROR_IS_FATAL ANY)

string(REGEX MATCH "shlibs:Depends=([^\n]+)" _ "${fields}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${CMAKE_MATCH_1}")
if(fields MATCHES "shlibs:Recommends=([^\n]+)")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "${CMAKE_MATCH_1}, openmpi-bin")
endif()
