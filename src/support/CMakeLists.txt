smemsim_library(support SOURCES error.cpp text.cpp PUBLIC fmt::fmt)
