smemsim_test(html SOURCES page_test.cpp LINK smemsim_page)
