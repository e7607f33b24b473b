smemsim_library(support SOURCES error.cpp output_file.cpp progress_line.cpp text.cpp PUBLIC fmt::fmt)
