# Front ends turn files into kernels. Of the models they link only the instruction set, so they know no chip.
add_subdirectory(common)
add_subdirectory(native)
add_subdirectory(recorded)
add_subdirectory(accelsim)
add_subdirectory(nvbit)
add_subdirectory(cuda)
add_subdirectory(launches)

smemsim_library(frontend
  SOURCES input_readings.cpp open_input.cpp sampled_input.cpp selection.cpp survey.cpp
  PUBLIC smemsim_common smemsim_launches
  PRIVATE smemsim_accelsim smemsim_cuda smemsim_native smemsim_nvbit)
