smemsim_library(trace SOURCES operation_names.cpp PUBLIC smemsim_logic smemsim_support)
