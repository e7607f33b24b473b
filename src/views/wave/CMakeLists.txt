smemsim_library(wave
  SOURCES example_access.cpp gtkw.cpp kernel_dump.cpp pipeline_signals.cpp signal.cpp vcd_joiner.cpp waveform.cpp
  PUBLIC smemsim_sim
  PRIVATE smemsim::systemc_library)
