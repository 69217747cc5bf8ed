sonde_sources(sources)
add_library(sonde-client STATIC ${sources})
target_link_libraries(sonde-client PUBLIC sonde-analysis)
