smemsim_library(input
  SOURCES open_input.cpp selection.cpp survey.cpp
  PUBLIC smemsim_trace
  PRIVATE smemsim_accelsim smemsim_native smemsim_nvbit smemsim_ptx)
