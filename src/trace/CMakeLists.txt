smemsim_library(trace
  SOURCES index_set.cpp kernel_name.cpp operation_names.cpp packed_stream.cpp recording.cpp spacing.cpp
          text_source.cpp
  PUBLIC smemsim_logic smemsim_support
  PRIVATE LibArchive::LibArchive)

add_subdirectory(sass)
add_subdirectory(accelsim)
add_subdirectory(nvbit)
