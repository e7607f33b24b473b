smemsim_test(trace SOURCES operation_names_test.cpp LINK smemsim_trace)
