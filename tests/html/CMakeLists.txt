# The pages of all commands are tested here, so that the browsers start only once.
smemsim_test(html PAGES
  SOURCES page_test.cpp report_page_test.cpp sweep_page_test.cpp
  LINK smemsim_html smemsim_page)
add_dependencies(html_test smemsim)
