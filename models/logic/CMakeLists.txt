smemsim_library(logic HOT SOURCES
  atomic_alu.cpp
  bank_map.cpp
  bank_storage.cpp
  conflict_resolver.cpp
  lane_routing.cpp
  legality.cpp
  operation.cpp
  pass_memo.cpp
  pass_sequencer.cpp
  phase_plan.cpp
  residency.cpp
  short_float.cpp
  write_arbitration.cpp)
