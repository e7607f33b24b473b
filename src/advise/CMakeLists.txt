smemsim_library(advise
  SOURCES address_map.cpp advice.cpp candidates.cpp choices.cpp code.cpp consumers.cpp excerpt.cpp finalist.cpp
          launch_gains.cpp layout.cpp lifetimes.cpp map_search.cpp pattern.cpp profile.cpp region.cpp
          region_search.cpp scorer.cpp uses.cpp xor_map.cpp xor_solver.cpp
  PUBLIC smemsim_estimate)

add_subdirectory(edit)
add_subdirectory(report)
