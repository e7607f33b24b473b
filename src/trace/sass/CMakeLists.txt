# What the readers of recorded machine code share.
smemsim_library(sass HOT
  SOURCES fields.cpp launch.cpp opcode.cpp recorded_kernel.cpp shared_window.cpp site_table.cpp
  PUBLIC smemsim_trace)
