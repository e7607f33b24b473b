add_subdirectory(logic)
