smemsim_test(docs SOURCES manual_test.cpp)
add_dependencies(docs_test smemsim)
