smemsim_library(timeline
  SOURCES timeline.cpp trace_events.cpp
  PUBLIC smemsim_sim
  PRIVATE smemsim_report)
