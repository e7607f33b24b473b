smemsim_test(reference
  SOURCES naive_model.cpp pass_memo_test.cpp pipeline_property_test.cpp random_case.cpp
  LINK smemsim_test_simulation rapidcheck)
