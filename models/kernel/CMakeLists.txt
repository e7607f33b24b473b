smemsim_library(kernel SOURCES context.cpp stage.cpp PUBLIC smemsim_logic PkgConfig::SMEMSIM_SYSTEMC)
