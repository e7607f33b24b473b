smemsim_library(trace
  SOURCES decompressed_file.cpp index_set.cpp kernel_name.cpp notes.cpp operation_names.cpp packed_stream.cpp
          recording.cpp spacing.cpp text_source.cpp
  PUBLIC smemsim_logic smemsim_support
  PRIVATE LibArchive::LibArchive ZLIB::ZLIB)
set_source_files_properties(packed_stream.cpp spacing.cpp PROPERTIES COMPILE_OPTIONS "${SMEMSIM_HOT_OPTIONS}")

add_subdirectory(sass)
add_subdirectory(accelsim)
add_subdirectory(nvbit)
