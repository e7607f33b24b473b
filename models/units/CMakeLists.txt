smemsim_library(units HOT
  SOURCES address_crossbar.cpp bank_array.cpp sm.cpp warp_scheduler.cpp warp_table.cpp write_arbiter.cpp
  PUBLIC smemsim_kernel)
