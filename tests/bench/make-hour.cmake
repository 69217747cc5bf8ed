add_executable(make-hour bench/make-hour.c)
set_target_properties(make-hour PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(make-hour PRIVATE sonde-protocol PkgConfig::GLIB)

add_library(empty-agent MODULE bench/empty-agent.c)
set_target_properties(empty-agent PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(empty-agent PRIVATE jni)
