sonde_sources(sources)
add_library(sonde-analysis STATIC ${sources})
target_include_directories(sonde-analysis PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sonde-analysis PUBLIC
    sonde-protocol
    PkgConfig::ARCHIVE
    PkgConfig::GLIB)
