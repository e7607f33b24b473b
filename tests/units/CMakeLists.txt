smemsim_test(units SOURCES pipeline_test.cpp platform_test.cpp LINK smemsim_test_simulation smemsim_units)
