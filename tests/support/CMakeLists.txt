smemsim_test(support SOURCES text_test.cpp)
