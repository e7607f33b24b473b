# The public library. Only the headers in include/ are installed, and they include nothing internal.
set(internals smemsim_advise_report smemsim_check smemsim_estimate smemsim_frontend smemsim_report smemsim_models)
smemsim_library(api SOURCES
  analyses.cpp lane_values.cpp sm.cpp smemsim.cpp traffic_kernel.cpp wavefront_reporter.cpp
  tlm/requester.cpp tlm/shared_memory.cpp tlm/transaction.cpp)
target_sources(smemsim_api PUBLIC FILE_SET HEADERS BASE_DIRS include
  FILES include/smemsim/smemsim.h include/smemsim/systemc.h)
target_compile_definitions(smemsim_api PRIVATE SMEMSIM_VERSION="${PROJECT_VERSION}")
# SystemC's reports name their source file, and an installed library must hold no path of the checkout.
target_compile_options(smemsim_api PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
target_compile_features(smemsim_api INTERFACE cxx_std_17)
set_target_properties(smemsim_api PROPERTIES
  OUTPUT_NAME smemsim EXPORT_NAME smemsim
  INTERFACE_INCLUDE_DIRECTORIES $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# It is one archive: it holds the objects of every internal library that it reaches.
target_link_libraries(smemsim_api PRIVATE "$<BUILD_INTERFACE:${internals}>"
  fmt::fmt LibArchive::LibArchive smemsim::systemc_library tomlplusplus::tomlplusplus ZLIB::ZLIB)
set(bundled "")
while(internals)
  list(POP_FRONT internals library)
  if(NOT library IN_LIST bundled)
    list(APPEND bundled ${library})
    target_sources(smemsim_api PRIVATE $<TARGET_OBJECTS:${library}>)
    get_target_property(links ${library} LINK_LIBRARIES)
    list(FILTER links INCLUDE REGEX "^smemsim_")
    list(APPEND internals ${links})
  endif()
endwhile()

add_library(smemsim_systemc INTERFACE)
target_link_libraries(smemsim_systemc INTERFACE smemsim_api smemsim::systemc_library)
set_target_properties(smemsim_systemc PROPERTIES EXPORT_NAME systemc)

add_library(smemsim::smemsim ALIAS smemsim_api)
add_library(smemsim::systemc ALIAS smemsim_systemc)
