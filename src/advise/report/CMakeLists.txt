smemsim_library(advise_report
  SOURCES bank_picture.cpp edit_wording.cpp json.cpp snippet_wording.cpp text.cpp wording.cpp
  PUBLIC smemsim_advise_edit
  PRIVATE nlohmann_json::nlohmann_json smemsim_page smemsim_report)
target_compile_options(smemsim_advise_report PRIVATE $<$<CONFIG:Release>:-O1>)
foreach(asset advice.css advice.js)
  smemsim_embed(smemsim_advise_report ${asset} ${asset})
endforeach()
