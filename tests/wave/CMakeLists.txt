smemsim_test(wave SOURCES vcd.cpp waveform_test.cpp LINK nlohmann_json::nlohmann_json)
add_dependencies(wave_test smemsim)
