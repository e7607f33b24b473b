smemsim_test(advise
  SOURCES advised.cpp command_test.cpp edit_test.cpp limits_test.cpp patch_test.cpp search_test.cpp
  LINK smemsim_advise_report smemsim_native smemsim_test_simulation nlohmann_json::nlohmann_json)
target_compile_definitions(advise_test PRIVATE SMEMSIM_COMPILER="${CMAKE_CXX_COMPILER}")
