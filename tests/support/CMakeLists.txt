smemsim_test(support SOURCES output_file_test.cpp text_test.cpp)
