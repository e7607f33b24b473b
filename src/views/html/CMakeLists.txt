smemsim_library(page SOURCES page.cpp PRIVATE Boost::headers fmt::fmt)
foreach(asset page.html page.css page.js page_saving.js page_tips.js)
  smemsim_embed(smemsim_page ${asset} ${asset})
endforeach()

smemsim_library(html
  SOURCES activity.cpp report_accesses.cpp report_page.cpp time_table.cpp
  PUBLIC smemsim_sim
  PRIVATE nlohmann_json::nlohmann_json smemsim_explain smemsim_page smemsim_report)
foreach(asset report.css report.js report_accesses.js report_parts.js report_picture.js report_timeline.js)
  smemsim_embed(smemsim_html ${asset} ${asset})
endforeach()
