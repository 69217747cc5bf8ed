add_executable(make-snapshot bench/make-snapshot.c)
set_target_properties(make-snapshot PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(make-snapshot PRIVATE sonde-protocol PkgConfig::GLIB)
