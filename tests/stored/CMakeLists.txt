smemsim_test(stored SOURCES stored_test.cpp)
add_dependencies(stored_test smemsim)
