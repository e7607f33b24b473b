smemsim_test(html PAGES SOURCES page_test.cpp report_page_test.cpp LINK smemsim_html smemsim_page)
add_dependencies(html_test smemsim)
