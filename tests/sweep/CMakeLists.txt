smemsim_test(sweep
  SOURCES background.cpp fixture.cpp grid_test.cpp machine_test.cpp mpi_test.cpp overwrite_test.cpp
          rows_test.cpp saved_test.cpp spec_test.cpp summary_test.cpp version_test.cpp workloads_test.cpp
  LINK smemsim_sweep)
target_compile_definitions(sweep_test PRIVATE SMEMSIM_HAS_MPI=$<TARGET_EXISTS:smemsim_mpi>)
add_dependencies(sweep_test smemsim)
