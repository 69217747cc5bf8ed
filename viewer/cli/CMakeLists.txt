sonde_sources(sources)
add_executable(sonde ${sources})
target_link_libraries(sonde PRIVATE sonde-client)
install(TARGETS sonde RUNTIME DESTINATION bin)
