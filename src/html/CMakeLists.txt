smemsim_library(page SOURCES page.cpp PRIVATE Boost::headers fmt::fmt)
foreach(asset page.html page.css page.js)
  smemsim_embed(smemsim_page ${asset} ${asset})
endforeach()
