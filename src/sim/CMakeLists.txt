smemsim_library(sim HOT
  SOURCES access_life.cpp collector.cpp engine_sites.cpp kernel_runner.cpp launch_limits.cpp result.cpp run_notes.cpp seats.cpp side_by_side.cpp simulate.cpp
  PUBLIC smemsim_config smemsim_common
  PRIVATE smemsim_models)
