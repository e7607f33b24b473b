smemsim_library(nvbit
  SOURCES log_line.cpp logged_kernel.cpp reader.cpp zero_lanes.cpp
  PUBLIC smemsim_trace
  PRIVATE smemsim_sass)
