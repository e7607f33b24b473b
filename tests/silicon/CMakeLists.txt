smemsim_test(silicon SOURCES h100_test.cpp published_test.cpp LINK smemsim_test_simulation nlohmann_json::nlohmann_json)
