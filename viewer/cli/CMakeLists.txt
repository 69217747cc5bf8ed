sonde_sources(sources)
add_executable(sonde ${sources})
target_include_directories(sonde PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sonde PRIVATE sonde-client)
# The tarball keeps libraries there. Unlike RUNPATH, RPATH also serves what they need in turn.
set_target_properties(sonde PROPERTIES INSTALL_RPATH $ORIGIN/../lib/sonde/cli)
target_link_options(sonde PRIVATE -Wl,--disable-new-dtags)
install(TARGETS sonde RUNTIME DESTINATION bin)
