add_executable(smemsim
  advise_command.cpp
  archs_command.cpp
  capture_command.cpp
  check_command.cpp
  chip_options.cpp
  command_line.cpp
  convert_command.cpp
  cuda_options.cpp
  explain_command.cpp
  input_options.cpp
  input_progress.cpp
  join_command.cpp
  kernels_command.cpp
  main.cpp
  sweep_command.cpp
  sweep_reports.cpp
  run_command.cpp
  view_options.cpp)
target_link_libraries(smemsim PRIVATE
  Boost::program_options
  smemsim_advise_report
  smemsim_capture
  smemsim_check
  smemsim_estimate
  smemsim_explain
  smemsim_html
  smemsim_frontend
  smemsim_native
  smemsim_sweep
  smemsim_report
  smemsim_timeline
  smemsim_wave)
target_compile_definitions(smemsim PRIVATE SMEMSIM_VERSION="${PROJECT_VERSION}")
target_compile_options(smemsim PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(smemsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
