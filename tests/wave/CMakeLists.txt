smemsim_test(wave SOURCES timeline_test.cpp vcd.cpp waveform_test.cpp LINK nlohmann_json::nlohmann_json)
add_dependencies(wave_test smemsim)
