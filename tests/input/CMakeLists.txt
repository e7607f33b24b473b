smemsim_test(input
  SOURCES convert_test.cpp open_input_test.cpp packed_stream_test.cpp progress_test.cpp text_source_test.cpp vector_scan_test.cpp
  LINK smemsim_read_back LibArchive::LibArchive)
set_source_files_properties(vector_scan_test.cpp PROPERTIES COMPILE_OPTIONS "${SMEMSIM_HOT_OPTIONS}")
add_dependencies(input_test smemsim)
