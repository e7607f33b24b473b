add_subdirectory(logic)
add_subdirectory(kernel)
add_subdirectory(units)
