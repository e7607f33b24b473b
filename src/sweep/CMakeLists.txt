smemsim_library(sweep
  SOURCES cluster.cpp comparison.cpp grid.cpp join.cpp journal.cpp local_workers.cpp manifest.cpp plan.cpp
          point_runner.cpp raw_file.cpp request.cpp results.cpp rows.cpp saved_sweep.cpp sweep_page.cpp
          swept_input.cpp table.cpp value_list.cpp workers.cpp
  PUBLIC smemsim_input smemsim_report
  PRIVATE smemsim_page Boost::headers nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
target_compile_definitions(smemsim_sweep PRIVATE
  SMEMSIM_VERSION="${PROJECT_VERSION}" SMEMSIM_MPI_MODULE="smemsim-mpi.so")
foreach(asset sweep_charts.js sweep_page.css sweep_page.js)
  smemsim_embed(smemsim_sweep ${asset} ${asset})
endforeach()

# -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON builds without it.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_library(smemsim_mpi MODULE mpi_messenger.cpp)
  target_include_directories(smemsim_mpi PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(smemsim_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(smemsim_mpi PROPERTIES
    PREFIX "" OUTPUT_NAME smemsim-mpi LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(smemsim_sweep smemsim_mpi)
else()
  message(STATUS "MPI was not found: sweeps will run on one machine, or in shards")
endif()
