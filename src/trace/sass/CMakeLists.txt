# What the readers of recorded machine code share.
smemsim_library(sass
  SOURCES fields.cpp launch.cpp opcode.cpp recorded_kernel.cpp shared_window.cpp site_table.cpp
  PUBLIC smemsim_trace)
target_compile_options(smemsim_sass PRIVATE $<$<CONFIG:Release>:-O3>)
