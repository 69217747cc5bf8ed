find_program(GLIB_COMPILE_RESOURCES glib-compile-resources REQUIRED)

# Every file in resources/ is compiled in, as /sonde/NAME.
file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/resources
     resources/*)
list(JOIN resources "</file><file>" files)
file(CONFIGURE OUTPUT resources.xml CONTENT
     "<gresources><gresource prefix='/sonde'><file>${files}</file></gresource></gresources>")
list(TRANSFORM resources PREPEND resources/)
add_custom_command(OUTPUT resources.c
    COMMAND ${GLIB_COMPILE_RESOURCES} --generate-source --target=resources.c
            --sourcedir=${CMAKE_CURRENT_SOURCE_DIR}/resources resources.xml
    DEPENDS ${resources} ${CMAKE_CURRENT_BINARY_DIR}/resources.xml)

sonde_sources(sources)
add_executable(sonde-viewer ${sources} ${CMAKE_CURRENT_BINARY_DIR}/resources.c)
target_include_directories(sonde-viewer PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sonde-viewer PRIVATE
    sonde-client
    PkgConfig::GTK
    PkgConfig::GRAPHVIZ
    m)
install(TARGETS sonde-viewer RUNTIME DESTINATION bin COMPONENT viewer)
