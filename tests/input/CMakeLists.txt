smemsim_test(input
  SOURCES convert_test.cpp open_input_test.cpp packed_stream_test.cpp text_source_test.cpp
  LINK smemsim_read_back LibArchive::LibArchive)
add_dependencies(input_test smemsim)
