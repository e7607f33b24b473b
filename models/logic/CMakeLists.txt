smemsim_library(logic SOURCES operation.cpp)
