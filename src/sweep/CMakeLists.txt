smemsim_library(sweep
  SOURCES
    plan/grid.cpp plan/manifest.cpp plan/plan.cpp plan/sweep_spec.cpp plan/swept_input.cpp plan/value_list.cpp
    plan/workloads.cpp
    workers/cluster.cpp workers/local_workers.cpp workers/point_runner.cpp workers/workers.cpp
    store/join.cpp store/journal.cpp store/results.cpp store/rows.cpp store/saved_sweep.cpp
    report/comparison.cpp report/summary.cpp report/summary_report.cpp report/sweep_page.cpp report/table.cpp
  PUBLIC smemsim_frontend smemsim_report
  PRIVATE smemsim_estimate smemsim_page Boost::headers nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
target_compile_definitions(smemsim_sweep PRIVATE
  SMEMSIM_VERSION="${PROJECT_VERSION}" SMEMSIM_MPI_MODULE="smemsim-mpi.so")
foreach(asset sweep_axes.js sweep_charts.js sweep_page.css sweep_page.js sweep_rows.js sweep_summary.js sweep_table.js)
  smemsim_embed(smemsim_sweep report/${asset} ${asset})
endforeach()

# The program looks for the suite beside itself.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/traces ${PROJECT_BINARY_DIR}/traces SYMBOLIC)
endif()

# -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON builds without it.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_library(smemsim_mpi MODULE workers/mpi_messenger.cpp)
  target_include_directories(smemsim_mpi PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(smemsim_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(smemsim_mpi PROPERTIES
    PREFIX "" OUTPUT_NAME smemsim-mpi LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(smemsim_sweep smemsim_mpi)
else()
  message(STATUS "MPI was not found: sweeps will run on one machine, or in shards")
endif()
