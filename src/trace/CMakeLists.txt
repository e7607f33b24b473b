smemsim_library(trace
  SOURCES operation_names.cpp packed_stream.cpp text_source.cpp
  PUBLIC smemsim_logic smemsim_support
  PRIVATE LibArchive::LibArchive)
