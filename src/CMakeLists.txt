# In dependency order: a folder links only to folders above it.
add_subdirectory(support)

add_subdirectory(trace)
add_subdirectory(trace/native)
add_subdirectory(ptx)
add_subdirectory(input)

add_subdirectory(config)
add_subdirectory(sim)
add_subdirectory(report)
add_subdirectory(wave)
add_subdirectory(explain)
add_subdirectory(html)
add_subdirectory(sweep)
add_subdirectory(advise)

add_subdirectory(api)
add_subdirectory(cli)
